// The columns that a plan computes from others: their names and their formulas.
#pragma once

#include <string>
#include <vector>

#include <nestim/model/problem/columns.hpp>

namespace nestim {

// The names of a source's columns, and then those of `data.compute`. It has no rows to read.
class ExtendedSource final : public Source {
 public:
  // The source must outlive it. Throws an Error for a name that it has already.
  ExtendedSource(const Source& source, const Plan& plan);

  const std::string& name() const override { return source_.name(); }
  const std::vector<std::string>& columns() const override { return columns_; }
  std::vector<std::string> numeric_columns() const override { return source_.numeric_columns(); }
  Extract read(const Selection& /*selection*/) override { return {.table = Table()}; }
  std::string layout_hint() const override { return source_.layout_hint(); }

 private:
  const Source& source_;
  std::vector<std::string> columns_;
};

// Sets `computed` and `where`. The source is an extended one.
void compile_computed(Columns& columns, const Plan& plan, const Source& source);

}  // namespace nestim
