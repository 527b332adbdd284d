// R reports errors and interrupts by longjmp, which would skip C++ destructors. So every call of R
// that may allocate or evaluate goes through guarded().
#pragma once

#include <string>
#include <string_view>
#include <vector>

#define R_NO_REMAP
#include <Rinternals.h>

namespace nestim::r {

// R's jump, while it crosses C++ frames. It is resumed once they are gone.
struct Jump {
  SEXP token;
};

// Before any other call, while the package is loaded.
void prepare_guard();
SEXP run_guarded(SEXP (*code)(void*), void* state);

// `code` may neither throw nor hold anything that has a destructor.
template <class Code>
SEXP guarded(Code code) {
  return run_guarded([](void* state) -> SEXP { return (*static_cast<Code*>(state))(); }, &code);
}

// Keeps an object from R's collector.
class Kept {
 public:
  explicit Kept(SEXP object);
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept() { R_ReleaseObject(object_); }

  SEXP get() const { return object_; }

 private:
  SEXP object_;
};

// The contents of a vector, which R may have to compute first.
const double* reals_of(SEXP vector);
const int* integers_of(SEXP vector);  // of logical vectors too
const SEXP* strings_of(SEXP vector);

// Of one string, from whatever encoding it declares.
std::string utf8_of(SEXP string);
// Of a character vector, or NULL.
std::vector<std::string> texts_from(SEXP strings);
// Of a vector that R has checked to have one item.
double number_from(SEXP value);
bool is_true(SEXP value);
// Of a list; NULL if it has none of that name.
SEXP member(SEXP list, std::string_view name);

}  // namespace nestim::r
