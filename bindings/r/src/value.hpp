// An answer for R. It is put together without R, and then converted in one guarded call.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <nestim/report/writers/frame.hpp>

#include "guard.hpp"

namespace nestim::r {

class Value {
 public:
  // NaN becomes NA.
  static Value numbers(std::vector<double> values,
                       FrameColumn::Kind kind = FrameColumn::Kind::number);
  static Value texts(std::vector<std::string> values);
  static Value bytes(std::string values);
  static Value list();

  Value(double number) : Value(numbers({number})) {}
  Value(bool truth) : Value(numbers({truth ? 1.0 : 0.0}, FrameColumn::Kind::truth)) {}
  Value(std::string text) : Value(texts({std::move(text)})) {}
  Value(const char* text) = delete;  // it would be taken for a truth value
  Value(FrameColumn column) : column_(std::move(column)) {}
  Value(Frame frame);

  // To a list.
  Value& add(std::string name, Value item);
  void set_class(std::string name) { class_ = std::move(name); }

  SEXP to_r() const {
    return guarded([this] { return converted(); });
  }

 private:
  enum class Shape { vector, bytes, list, frame };

  explicit Value(Shape shape) : shape_(shape) {}
  SEXP converted() const;
  SEXP converted_list() const;

  Shape shape_ = Shape::vector;
  FrameColumn column_;  // its name is that in the list that holds it
  std::string bytes_, class_;
  std::vector<Value> items_;
  std::size_t rows_ = 0;
};

}  // namespace nestim::r
