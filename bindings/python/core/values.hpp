// Python's values as the library's, and back. Converting needs the GIL.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <nestim/plan/keywords.hpp>
#include <nestim/report/writers/frame.hpp>

namespace nestim::python {

namespace nb = nanobind;

template <class Number>
using Column = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// What `work` gives, while other threads may run Python.
auto without_gil(const auto& work) {
  const nb::gil_scoped_release unlocked;
  return work();
}

// Of a str, bytes or a path. Bytes that Python could not decode in a file's name come back.
std::string text_from(nb::handle text);
std::vector<std::string> texts_from(nb::handle texts);
// A file's labels need not be UTF-8.
nb::str str_of(std::string_view text);
nb::list list_of(std::span<const std::string> texts);

// Valid while the array lives.
template <class Number>
std::span<const Number> span_from(nb::handle array) {
  // Without conversion, so that the numbers are the array's own.
  const auto column = nb::cast<Column<Number>>(array, false);
  return {column.data(), column.size()};
}

// A NumPy array of its own.
template <class Number>
nb::object array_of(std::vector<Number> numbers) {
  auto* held = new std::vector<Number>(std::move(numbers));
  const nb::capsule owner(held,
                          [](void* it) noexcept { delete static_cast<std::vector<Number>*>(it); });
  return nb::ndarray<nb::numpy, Number, nb::ndim<1>>(held->data(), {held->size()}, owner).cast();
}
inline nb::object array_of(std::span<const double> numbers) {
  return array_of(std::vector(numbers.begin(), numbers.end()));
}

// `keyword` names it in messages. A table's entry that is None is left out.
Node node_from(nb::handle value, std::string_view keyword);
// Those that are None are left out. In the dict of `set`, None removes a key of the plan.
std::vector<Keyword> keywords_from(const nb::dict& keywords);
std::string place_of_keyword(std::string_view keyword);

// A tuple for each column: its name, its kind, its numbers or codes, and the texts of those.
nb::list columns_of(Frame frame);

}  // namespace nestim::python
