// A report: one HTML file that needs no other, and has no script.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nestim/report/pictures/gnuplot.hpp>
#include <nestim/report/writers/format.hpp>
#include <nestim/result/status.hpp>

namespace nestim {

// Of a section that needs no telling from others.
inline constexpr std::string_view plain_heading = "Plots";

struct Section {
  struct Remark {
    std::string lead, text;
    bool is_warning = false;
  };

  std::string heading;
  std::vector<Remark> remarks{};
  std::string html{};  // the only member that is not plain text
  std::vector<Figure> figures{};

  // Unless it has no plots.
  void add(Figure figure);
};

struct Page {
  std::string title;
  std::vector<std::string> thinned{};  // a sentence for each thing that is not shown in full
  std::vector<Section> sections{};
  std::vector<std::string> notes{};  // on figures that are missing; for standard error too

  // Says so, if there are more than `most` of something.
  void note_first(std::size_t most, std::size_t count, std::string_view things);
  // In the order of their numbers.
  std::vector<Figure> figures() const;
};

// The meaning of each status that occurs.
Section glossary(const std::function<bool(Status)>& occurs);

// What it takes to get the same results again.
struct Provenance {
  std::string version;
  std::uint64_t seed = 0;
  std::vector<std::pair<std::string, std::string>> plans;  // each one's name, and its TOML
  std::vector<std::string> notes;
};

// Plain text that tells of each figure: its file, its section and kind, and its caption.
std::string captions_of(const Page& page);

// `drawings` are those of page.figures().
void write_page(const Page& page, const Provenance& provenance, std::span<const Drawing> drawings,
                const Sink& sink);

}  // namespace nestim
