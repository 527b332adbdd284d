#include "files.hpp"

#include <set>

#include <nestim/report/pictures/pages.hpp>

namespace nestim::python {

Files::Files(const nb::dict& paths, nb::handle inputs, Format format) : format_(format) {
  const std::vector<std::string> kept = texts_from(inputs);
  std::optional<std::string> page;
  std::optional<std::string> folder;
  std::set<std::filesystem::path> taken;
  for (const auto [key, value] : paths) {
    const std::string keyword = text_from(key);
    const std::string path = text_from(value);
    std::error_code ignored;  // OutputFile says what is wrong with a path
    if (!taken.insert(weakly_canonical(std::filesystem::absolute(path, ignored), ignored)).second)
      throw Error(place_of_keyword(keyword), "other results already go there",
                  "Name a file of its own.");
    if (keyword == "report")
      page = path;
    else if (keyword == "plots")
      folder = path;
    else
      files_.try_emplace(keyword, path, kept);
  }
  report_.emplace(page, folder, place_of_keyword("plots"), kept);
}

OutputFile* Files::find(const std::string& keyword) {
  const auto found = files_.find(keyword);
  return found == files_.end() ? nullptr : &found->second;
}

void Files::commit(const auto& result) {
  if (OutputFile* file = find("output")) file->write(text_of(result, format_));
  for (auto& [keyword, file] : files_) file.commit();
}

std::vector<std::string> Files::write(const Analysis& analysis, const Watcher& watcher) {
  const Fits& fits = analysis.fits();
  if (OutputFile* file = find("fitted")) file->write(text_of(fits, analysis.fitted({}, watcher)));
  if (OutputFile* file = find("bands")) file->write(text_of(fits, analysis.bands({}, watcher)));
  commit(fits);
  if (!report_->is_wanted()) return {};
  const Page page = page_of(fits, analysis.diagnostics(watcher));
  report_->write(page, {&analysis.plan(), 1}, fits.notes);
  return page.notes;
}

void Files::write(const Simulation& simulation, const Plan& plan) {
  commit(simulation);
  if (report_->is_wanted()) report_->write(page_of(simulation), {&plan, 1}, simulation.notes);
}

void Files::write(const Comparison& comparison, std::span<const Plan> plans) {
  commit(comparison);
  if (report_->is_wanted()) report_->write(page_of(comparison), plans, comparison.notes);
}

}  // namespace nestim::python
