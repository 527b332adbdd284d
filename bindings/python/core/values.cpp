#include "values.hpp"

#include <array>

#include <nestim/support/error.hpp>

namespace nestim::python {
namespace {

// Beyond any plan's, so that it only stops a list that holds itself.
constexpr int deepest_value = 32;

Node node_at(nb::handle value, std::string_view keyword, int depth);

Node table_from(nb::handle mapping, std::string_view keyword, int depth) {
  std::vector<std::pair<std::string, Node>> entries;
  for (const nb::handle item : mapping.attr("items")())
    if (!item[1].is_none())
      entries.emplace_back(text_from(nb::str(item[0])), node_at(item[1], keyword, depth + 1));
  return table_value(std::move(entries));
}

Node node_at(nb::handle value, std::string_view keyword, int depth) {
  if (depth > deepest_value) throw Error(place_of_keyword(keyword), "it is nested too deeply");
  if (nb::isinstance<nb::str>(value)) return text_value(text_from(value));
  if (nb::isinstance<nb::bool_>(value)) return truth_value(value.is(Py_True));
  if (std::int64_t whole = 0; nb::isinstance<nb::int_>(value) && nb::try_cast(value, whole))
    return integer_value(whole);
  if (nb::isinstance<nb::float_>(value)) return number_value(nb::cast<double>(value));
  // A pandas Series is values by name where a keyword gets it, and a list of values inside a table.
  if (nb::hasattr(value, "keys") && (depth == 0 || !nb::hasattr(value, "tolist")))
    return table_from(value, keyword, depth);
  if (nb::hasattr(value, "__fspath__")) return text_value(text_from(value));
  if (nb::hasattr(value, "tolist")) return node_at(value.attr("tolist")(), keyword, depth + 1);
  if (nb::hasattr(value, "__iter__") && nb::hasattr(value, "__len__") &&
      !nb::isinstance<nb::bytes>(value)) {
    std::vector<Node> items;
    for (const nb::handle item : value) items.push_back(node_at(item, keyword, depth + 1));
    return list_value(std::move(items));
  }
  if (double number = 0; nb::try_cast(value, number)) return number_value(number);
  throw Error(place_of_keyword(keyword),
              "a plan cannot hold a value of type " + text_from(nb::inst_name(value)),
              PyCallable_Check(value.ptr()) != 0
                  ? "Type the formula as text. nestim.minimize() takes a Python function."
                  : "Give text, a number, True or False, or a list or a dict of those.");
}

}  // namespace

std::string text_from(nb::handle text) {
  if (PyUnicode_Check(text.ptr()) && PyUnicode_IS_ASCII(text.ptr()))
    return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
  nb::object spelt = nb::steal(PyOS_FSPath(text.ptr()));
  if (spelt && nb::isinstance<nb::str>(spelt))
    spelt = nb::steal(PyUnicode_AsEncodedString(spelt.ptr(), "utf-8", "surrogateescape"));
  if (!spelt) throw nb::python_error();
  const auto bytes = nb::borrow<nb::bytes>(spelt);
  return {bytes.c_str(), bytes.size()};
}

std::vector<std::string> texts_from(nb::handle texts) {
  std::vector<std::string> all;
  for (const nb::handle text : texts) all.push_back(text_from(text));
  return all;
}

nb::str str_of(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::list list_of(std::span<const std::string> texts) {
  nb::list all;
  for (const std::string& text : texts) all.append(str_of(text));
  return all;
}

std::string place_of_keyword(std::string_view keyword) {
  return std::string("argument '").append(keyword) + '\'';
}

Node node_from(nb::handle value, std::string_view keyword) { return node_at(value, keyword, 0); }

std::vector<Keyword> keywords_from(const nb::dict& keywords) {
  std::vector<Keyword> all;
  all.reserve(keywords.size());
  for (const auto [key, value] : keywords) {
    if (value.is_none()) continue;
    std::string name = text_from(key);
    if (name == "set" && nb::isinstance<nb::dict>(value))
      for (const auto [path, its] : nb::borrow<nb::dict>(value))
        if (its.is_none()) all.push_back({name, text_value(text_from(path) + '=')});
    Node node = node_from(value, name);
    all.push_back({std::move(name), std::move(node)});
  }
  return all;
}

nb::list columns_of(Frame frame) {
  constexpr std::array kinds{"number", "whole", "truth", "text"};
  nb::list columns;
  for (FrameColumn& column : frame.columns) {
    const bool is_text = column.kind == FrameColumn::Kind::text;
    columns.append(nb::make_tuple(
        str_of(column.name), kinds[static_cast<std::size_t>(column.kind)],
        is_text ? array_of(std::move(column.texts.codes)) : array_of(std::move(column.numbers)),
        list_of(column.texts.levels)));
  }
  return columns;
}

}  // namespace nestim::python
