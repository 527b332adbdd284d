#include "columns.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include <nestim/support/error.hpp>

namespace nestim::r {
namespace {

std::size_t size_of(SEXP vector) { return static_cast<std::size_t>(Rf_xlength(vector)); }

std::vector<double> numbers_from_integers(SEXP column) {
  const std::span integers(integers_of(column), size_of(column));
  std::vector<double> numbers(integers.size());
  std::ranges::transform(integers, numbers.begin(), [missing = NA_INTEGER](int integer) {
    return integer == missing ? std::numeric_limits<double>::quiet_NaN() : integer;
  });
  return numbers;
}

// `first` is the code of the first level.
Factor labels_from_codes(SEXP column, std::vector<std::string> levels, int first) {
  const std::span codes(integers_of(column), size_of(column));
  Factor labels{std::move(levels), std::vector<std::uint32_t>(codes.size()), true};
  std::ranges::transform(codes, labels.codes.begin(), [&](int code) {
    const auto index = static_cast<std::uint32_t>(code) - static_cast<std::uint32_t>(first);
    return index < labels.levels.size() ? index : Factor::missing;
  });
  return labels;
}

// R holds each string once for each encoding, so most rows need only their address.
Factor labels_from_strings(SEXP column) {
  Factor labels;
  labels.codes.reserve(size_of(column));
  std::unordered_map<SEXP, std::uint32_t> by_address{{NA_STRING, Factor::missing}};
  std::unordered_map<std::string, std::uint32_t> by_text;
  for (SEXP string : std::span(strings_of(column), size_of(column))) {
    const auto [seen, is_new] = by_address.try_emplace(string);
    if (is_new) {
      const auto [level, is_first] =
          by_text.try_emplace(utf8_of(string), static_cast<std::uint32_t>(by_text.size()));
      if (is_first) labels.levels.push_back(level->first);
      seen->second = level->second;
    }
    labels.codes.push_back(seen->second);
  }
  return labels;
}

// One of this package's R functions.
SEXP apply_in_r(const char* function, SEXP column) {
  return guarded([&] {
    SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("nestim"))));
    SEXP result = Rf_eval(PROTECT(Rf_lang2(Rf_install(function), column)), package);
    UNPROTECT(3);
    return result;
  });
}

void lend(SEXP column, const std::string& name, Table& table) {
  if (!Rf_isVectorAtomic(column) || Rf_isComplex(column) || TYPEOF(column) == RAWSXP ||
      Rf_ncols(column) != 1)
    throw Error("column '" + name + "'", "it does not have one number or label for each row",
                "Make it a numeric, logical or character vector, or a factor.");
  if (Rf_isFactor(column)) {
    table.add(name, labels_from_codes(column, texts_from(Rf_getAttrib(column, R_LevelsSymbol)), 1));
  } else if (Rf_isString(column)) {
    table.add(name, labels_from_strings(column));
  } else if (Rf_isLogical(column)) {
    table.add(name, numbers_from_integers(column));
    table.add(name, labels_from_codes(column, {"FALSE", "TRUE"}, 0));
  } else if (Rf_isObject(column)) {
    // Only its class knows what the bits mean, as for 64-bit integers.
    const Kept numbers(apply_in_r("column_numbers", column));
    const double* const first = reals_of(numbers.get());
    table.add(name, std::vector<double>(first, first + size_of(numbers.get())));
    if (Rf_inherits(column, "Date"))
      lend(Kept(apply_in_r("date_labels", column)).get(), name, table);
  } else if (TYPEOF(column) == INTSXP) {
    table.add(name, numbers_from_integers(column));
  } else {
    table.borrow(name, {reals_of(column), size_of(column)});
  }
}

}  // namespace

Data data_from(SEXP frame, std::string source) {
  if (TYPEOF(frame) != VECSXP) return {};
  SEXP names = Rf_getAttrib(frame, R_NamesSymbol);
  const auto column = [frame](std::size_t i) {
    return VECTOR_ELT(frame, static_cast<R_xlen_t>(i));
  };
  return {
      .source = std::move(source),
      .names = texts_from(names),
      .lend = [=](std::size_t i,
                  Table& table) { lend(column(i), utf8_of(strings_of(names)[i]), table); },
      .is_numeric = [=](std::size_t i) { return Rf_isReal(column(i)) || Rf_isInteger(column(i)); }};
}

}  // namespace nestim::r
