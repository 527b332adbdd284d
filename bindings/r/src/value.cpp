#include "value.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>

namespace nestim::r {
namespace {

// These functions and converted() run under guarded(), and so hold nothing with a destructor.

R_xlen_t length_of(const auto& items) { return static_cast<R_xlen_t>(items.size()); }

SEXP string_of(const std::string& text) {
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

SEXP strings_from(const Factor& texts) {
  SEXP levels = PROTECT(Rf_allocVector(STRSXP, length_of(texts.levels)));
  R_xlen_t i = 0;
  for (const std::string& level : texts.levels) SET_STRING_ELT(levels, i++, string_of(level));
  SEXP strings = Rf_allocVector(STRSXP, length_of(texts.codes));
  i = 0;
  for (const std::uint32_t code : texts.codes)
    SET_STRING_ELT(strings, i++, code == Factor::missing ? NA_STRING : STRING_ELT(levels, code));
  UNPROTECT(1);
  return strings;
}

SEXP vector_from(const FrameColumn& column) {
  if (column.kind == FrameColumn::Kind::text) return strings_from(column.texts);
  const std::vector<double>& numbers = column.numbers;
  const auto is_large = [](double number) { return std::abs(number) > INT_MAX; };
  if (column.kind == FrameColumn::Kind::number || std::ranges::any_of(numbers, is_large)) {
    SEXP reals = Rf_allocVector(REALSXP, length_of(numbers));
    std::ranges::transform(numbers, REAL(reals),
                           [](double number) { return std::isnan(number) ? NA_REAL : number; });
    return reals;
  }
  SEXP wholes =
      Rf_allocVector(column.kind == FrameColumn::Kind::truth ? LGLSXP : INTSXP, length_of(numbers));
  std::ranges::transform(numbers, INTEGER(wholes), [](double number) {
    return std::isnan(number) ? NA_INTEGER : static_cast<int>(number);
  });
  return wholes;
}

}  // namespace

Value Value::numbers(std::vector<double> values, FrameColumn::Kind kind) {
  return FrameColumn{.name = {}, .kind = kind, .numbers = std::move(values)};
}

Value Value::texts(std::vector<std::string> values) {
  FrameColumn column{.name = {}, .kind = FrameColumn::Kind::text};
  column.texts.codes.resize(values.size());
  std::iota(column.texts.codes.begin(), column.texts.codes.end(), 0);
  column.texts.levels = std::move(values);
  return column;
}

Value Value::bytes(std::string values) {
  Value value(Shape::bytes);
  value.bytes_ = std::move(values);
  return value;
}

Value Value::list() { return Value(Shape::list); }

Value::Value(Frame frame) : shape_(Shape::frame), class_("data.frame"), rows_(frame.rows) {
  items_.reserve(frame.columns.size());
  for (FrameColumn& column : frame.columns) items_.emplace_back(std::move(column));
}

Value& Value::add(std::string name, Value item) {
  items_.emplace_back(std::move(item)).column_.name = std::move(name);
  return *this;
}

SEXP Value::converted() const {
  if (shape_ == Shape::vector) return vector_from(column_);
  if (shape_ != Shape::bytes) return converted_list();
  SEXP raw = Rf_allocVector(RAWSXP, length_of(bytes_));
  std::ranges::copy(bytes_, RAW(raw));
  return raw;
}

SEXP Value::converted_list() const {
  SEXP list = PROTECT(Rf_allocVector(VECSXP, length_of(items_)));
  SEXP names = PROTECT(Rf_allocVector(STRSXP, length_of(items_)));
  R_xlen_t i = 0;
  for (const Value& item : items_) {
    SET_VECTOR_ELT(list, i, item.converted());
    SET_STRING_ELT(names, i++, string_of(item.column_.name));
  }
  Rf_setAttrib(list, R_NamesSymbol, names);
  if (!class_.empty()) Rf_setAttrib(list, R_ClassSymbol, Rf_mkString(class_.c_str()));
  if (shape_ == Shape::frame) {
    // R's short form of the row names 1 to n.
    SEXP rows = Rf_allocVector(INTSXP, 2);
    INTEGER(rows)[0] = NA_INTEGER;
    INTEGER(rows)[1] = -static_cast<int>(rows_);
    Rf_setAttrib(list, R_RowNamesSymbol, rows);
  }
  UNPROTECT(2);
  return list;
}

}  // namespace nestim::r
