#include <algorithm>

#include <fmt/format.h>

#include <nestim/report/fits_prose.hpp>
#include <nestim/report/pictures/page.hpp>
#include <nestim/report/writers/html.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style>
body { max-width: 1040px; margin: 2em auto; padding: 0 1em; color: #1a1a1a; background: white;
       font: 15px/1.45 Helvetica, Arial, sans-serif; overflow-wrap: anywhere;
       print-color-adjust: exact; -webkit-print-color-adjust: exact }
h1 { font-size: 1.55em; margin: 0 }
h2 { font-size: 1.15em; margin: 1.8em 0 .6em; border-bottom: 1px solid #ccc; break-after: avoid }
h3 { font-size: 1em; margin-bottom: .3em }
p { margin: .4em 0 }
.origin, figcaption { color: #555; font-size: .88em }
.warning, .thinned { border-left: 3px solid #d55e00; padding: .2em .7em; background: #fdf4ec }
.thinned { border-color: #999; background: #f5f5f5 }
.scroll { max-height: 36em; overflow: auto; margin: .9em 0; width: fit-content; max-width: 100% }
table { border-collapse: collapse; font-size: .9em; font-variant-numeric: tabular-nums;
        white-space: nowrap; border: solid #444; border-width: 1px 0 }
th, td { padding: .15em .55em; text-align: left }
thead th { position: sticky; top: 0; background: white; box-shadow: inset 0 -1px #999 }
tbody tr:nth-child(even) { background: #f6f6f6 }
.r { text-align: right }
.coloured { max-height: none }
.coloured td { text-align: center; border: 1px solid white; min-width: 2.6em }
.coloured tbody th { font-weight: normal; background: white }
.coloured thead th { vertical-align: bottom; font-weight: normal }
.coloured .upright { writing-mode: vertical-rl; rotate: 180deg; margin: .3em auto }
.swatch { display: inline-block; padding: 0 .6em; margin: .1em .2em .1em 0; font-size: .88em }
figure { display: inline-block; vertical-align: top; margin: 1em 1em .4em 0; max-width: 100%;
         break-inside: avoid }
svg { display: block; width: 100%; height: auto }
pre { background: #f6f6f6; padding: .8em; font-size: .85em; white-space: pre-wrap }
@page { margin: 15mm }
@media print {
  body { margin: 0; padding: 0; max-width: none; zoom: .65 }
  .scroll { max-height: none; overflow: visible }
  thead th { position: static }
  tr { break-inside: avoid }
}
</style>
)";

void write_plans(const Provenance& provenance, const Sink& sink) {
  sink(element("h2", provenance.plans.size() > 1 ? "Plans" : "Plan"));
  for (const auto& [name, toml] : provenance.plans) {
    if (provenance.plans.size() > 1) sink(element("h3", name));
    sink("<pre>");
    for (const std::string_view line : split(toml, '\n')) sink(escaped(line) + '\n');
    sink("</pre>\n");
  }
}

}  // namespace

void Section::add(Figure figure) {
  if (!figure.plots.empty()) figures.push_back(std::move(figure));
}

Section glossary(const std::function<bool(Status)>& occurs) {
  Section section{"Statuses"};
  for (std::size_t i = 0; i < status_names.size(); ++i)
    if (const auto status = static_cast<Status>(i); occurs(status))
      section.remarks.push_back(
          {fmt::format("{}:", name_of(status)), fmt::format("{}.", meaning_of(status))});
  return section;
}

void Page::note_first(std::size_t most, std::size_t count, std::string_view things) {
  if (count > most)
    thinned.push_back(fmt::format("The first {} of {} {} are drawn.", most, count, things));
}

std::vector<Figure> Page::figures() const {
  std::vector<Figure> all;
  for (const Section& section : sections)
    all.insert(all.end(), section.figures.begin(), section.figures.end());
  return all;
}

std::string captions_of(const Page& page) {
  std::string text;
  for (const std::string& sentence : page.thinned) text += sentence + "\n\n";
  std::size_t number = 0;
  for (const Section& section : page.sections) {
    for (const Figure& figure : section.figures) {
      std::string title = section.heading == plain_heading ? "" : printable(section.heading);
      title += (title.empty() || figure.kind.empty() ? "" : ": ") + figure.kind;
      text += fmt::format(
          "figure-{}.svg: {}\n{}\n\n", ++number, title,
          printable(figure.caption.substr(0, figure.caption.find_last_not_of(' ') + 1)));
    }
  }
  return text;
}

void write_page(const Page& page, const Provenance& provenance, std::span<const Drawing> drawings,
                const Sink& sink) {
  sink(head);
  sink(element("title", page.title) + element("h1", page.title));
  std::string origin = fmt::format("{}, seed {}.", provenance.version, provenance.seed);
  if (!drawings.empty()) origin += fmt::format(" Plots by gnuplot {}.", drawings.front().version);
  sink(element("p class=origin", origin));
  for (const std::string& note : provenance.notes) sink(element("p class=warning", note));
  for (const std::string& note : page.notes) sink(element("p class=warning", note));
  for (const std::string& sentence : page.thinned) sink(element("p class=thinned", sentence));

  std::size_t number = 0;
  for (const Section& section : page.sections) {
    if (section.remarks.empty() && section.html.empty() && section.figures.empty()) continue;
    sink(element("h2", section.heading));
    for (const auto& [lead, text, is_warning] : section.remarks)
      sink(fmt::format("<p{}><b>{}</b> {}</p>\n", is_warning ? " class=warning" : "", escaped(lead),
                       escaped(text)));
    sink(section.html);
    for (const Figure& figure : section.figures) {
      const Drawing& drawing = drawings[number++];
      sink(fmt::format(
          "<figure style='width:{}px'>{}\n<figcaption><b>Figure {}.</b> {}</figcaption></figure>",
          drawing.width, drawing.svg, number, escaped(figure.caption)));
    }
  }
  write_plans(provenance, sink);
  sink("</html>\n");
}

}  // namespace nestim
