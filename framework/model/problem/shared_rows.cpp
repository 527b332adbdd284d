#include <algorithm>
#include <functional>

#include <nestim/model/problem/shared_rows.hpp>
#include <nestim/support/lists.hpp>

namespace nestim {
namespace {

Selection selection_for_all(std::span<const DataUse> uses) {
  Selection all = uses.front().columns->selection(*uses.front().plan);
  for (const auto& [plan, columns] : uses.subspan(1)) {
    const Selection its = columns->selection(*plan);
    for (const auto list : {&Selection::numbers, &Selection::open_ends, &Selection::labels})
      for (const std::string& name : its.*list) add_once(all.*list, name);
  }
  return all;
}

void add_marks(const std::vector<bool>& more, std::vector<bool>& marks) {
  marks.resize(std::max(marks.size(), more.size()));
  std::transform(more.begin(), more.end(), marks.begin(), marks.begin(), std::logical_or());
}

// A source can be read only once, since it may be a pipe. This gives every reader a copy.
class ReadAhead final : public Source {
 public:
  ReadAhead(Source& source, const Selection& selection)
      : source_(source), rows_(source.read(selection)) {}

  const std::string& name() const override { return source_.name(); }
  const std::vector<std::string>& columns() const override { return source_.columns(); }
  std::vector<std::string> numeric_columns() const override { return source_.numeric_columns(); }
  Extract read(const Selection& /*selection*/) override { return rows_; }

 private:
  const Source& source_;
  Extract rows_;
};

}  // namespace

std::deque<Dataset> read_shared_rows(std::span<const DataUse> uses, Source& source,
                                     const Registry& registry) {
  std::deque<Dataset> datasets;
  const auto read_each = [&](Source& from, const UnusableRows& unusable) {
    datasets.clear();
    for (const auto& [plan, columns] : uses)
      datasets.emplace_back(*plan, *columns, from, registry, unusable);
  };
  if (uses.size() == 1) {
    read_each(source, {});
    return datasets;
  }
  ReadAhead rows(source, selection_for_all(uses));
  UnusableRows unusable;
  const auto differs = [&](const Dataset& dataset) { return dataset.unusable() != unusable; };
  // A row that one model lacks may have been the only counted one of another's level.
  do {
    read_each(rows, unusable);
    for (const Dataset& dataset : datasets) {
      add_marks(dataset.unusable().incomplete, unusable.incomplete);
      add_marks(dataset.unusable().uncounted, unusable.uncounted);
    }
  } while (std::ranges::any_of(datasets, differs));
  return datasets;
}

}  // namespace nestim
