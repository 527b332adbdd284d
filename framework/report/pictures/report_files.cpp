#include <fmt/format.h>

#include <nestim/plan/write.hpp>
#include <nestim/report/pictures/report_files.hpp>
#include <nestim/support/version.hpp>

namespace nestim {
namespace {

constexpr std::size_t most_plans = 200;

Provenance provenance_of(std::span<const Plan> plans, std::span<const std::string> notes) {
  Provenance provenance{
      fmt::format("nestim {}", version()), plans.front().seed, {}, {notes.begin(), notes.end()}};
  for (const Plan& plan : plans.first(std::min(plans.size(), most_plans)))
    provenance.plans.emplace_back(plan.name, to_toml(plan));
  if (plans.size() > most_plans)
    provenance.notes.push_back(
        fmt::format("The first {} of {} plans are listed.", most_plans, plans.size()));
  return provenance;
}

}  // namespace

ReportFiles::ReportFiles(const std::optional<std::string>& page,
                         const std::optional<std::string>& folder, std::string_view folder_place,
                         std::span<const std::string> inputs)
    : inputs_(inputs.begin(), inputs.end()), folder_(folder) {
  if (page) page_.emplace(*page, inputs);
  if (!folder_) return;
  std::error_code code;
  std::filesystem::create_directories(*folder_, code);
  if (code)
    throw Error(folder_place,
                fmt::format("cannot make the folder '{}': {}", folder_->string(), code.message()));
  const OutputFile trial(*folder_ / "figure-1.svg", inputs);
}

// Each figure as it is on the page, and each of its plots alone.
void ReportFiles::save_plots(std::span<const Figure> figures,
                             std::span<const Drawing> drawings) const {
  const auto save = [&](const std::string& name, const Drawing& drawing) {
    OutputFile file(*folder_ / fmt::format("figure-{}.svg", name), inputs_);
    file.write(drawing.svg + '\n');
    file.commit();
  };
  std::vector<Figure> parts;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const Figure& figure = figures[i];
    save(std::to_string(i + 1), drawings[i]);
    for (std::size_t k = 0; figure.plots.size() > 1 && k < figure.plots.size(); ++k) {
      parts.push_back({"", {figure.plots[k]}, 1, figure.plot_width, figure.plot_height});
      names.push_back(fmt::format("{}-{}", i + 1, k + 1));
    }
  }
  const std::vector<Drawing> alone = draw(parts);
  for (std::size_t i = 0; i < alone.size(); ++i) save(names[i], alone[i]);
}

void ReportFiles::write(const Page& page, std::span<const Plan> plans,
                        std::span<const std::string> notes) {
  const std::vector<Figure> figures = page.figures();
  const std::vector<Drawing> drawings = draw(figures);
  if (folder_) {
    save_plots(figures, drawings);
    OutputFile captions(*folder_ / "captions.txt", inputs_);
    captions.write(captions_of(page));
    captions.commit();
  }
  if (!page_) return;
  write_page(page, provenance_of(plans, notes), drawings, page_->sink());
  page_->commit();
}

}  // namespace nestim
