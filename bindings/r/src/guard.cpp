#include "guard.hpp"

#include <algorithm>
#include <csetjmp>
#include <span>

namespace nestim::r {
namespace {

SEXP continuation = nullptr;

struct Landing {
  std::jmp_buf place;
};

// An exception cannot pass through R's own C frames, so they are left first.
void leave_r(void* landing, Rboolean jumps) {
  if (jumps) std::longjmp(static_cast<Landing*>(landing)->place, 1);
}

template <class Item>
const Item* contents_of(SEXP vector) {
  const void* contents = nullptr;
  guarded([&] {
    contents = DATAPTR_RO(vector);
    return R_NilValue;
  });
  return static_cast<const Item*>(contents);
}

}  // namespace

void prepare_guard() {
  continuation = R_MakeUnwindCont();
  R_PreserveObject(continuation);
}

SEXP run_guarded(SEXP (*code)(void*), void* state) {
  Landing landing;
  if (setjmp(landing.place)) throw Jump{continuation};
  SEXP result = R_UnwindProtect(code, state, leave_r, &landing, continuation);
  SETCAR(continuation, R_NilValue);  // or it would keep the result alive
  return result;
}

Kept::Kept(SEXP object) : object_(object) {
  guarded([&] {
    R_PreserveObject(object);
    return R_NilValue;
  });
}

const double* reals_of(SEXP vector) { return contents_of<double>(vector); }
const int* integers_of(SEXP vector) { return contents_of<int>(vector); }
const SEXP* strings_of(SEXP vector) { return contents_of<SEXP>(vector); }

std::string utf8_of(SEXP string) {
  const char* text = CHAR(string);
  if (std::ranges::any_of(std::string_view(text), [](char c) { return c & 0x80; }))
    guarded([&] {
      text = Rf_translateCharUTF8(string);
      return R_NilValue;
    });
  return text;
}

std::vector<std::string> texts_from(SEXP strings) {
  std::vector<std::string> texts;
  if (!Rf_isString(strings)) return texts;
  const std::span items(strings_of(strings), static_cast<std::size_t>(Rf_xlength(strings)));
  texts.reserve(items.size());
  for (SEXP string : items) texts.push_back(utf8_of(string));
  return texts;
}

double number_from(SEXP value) { return Rf_isReal(value) ? *reals_of(value) : *integers_of(value); }

bool is_true(SEXP value) {
  return Rf_isLogical(value) && Rf_xlength(value) == 1 && *integers_of(value) == 1;
}

SEXP member(SEXP list, std::string_view name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; TYPEOF(list) == VECSXP && i < Rf_xlength(names); ++i)
    if (name == CHAR(STRING_ELT(names, i))) return VECTOR_ELT(list, i);
  return R_NilValue;
}

}  // namespace nestim::r
