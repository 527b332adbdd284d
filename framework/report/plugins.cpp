#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/report/plugins.hpp>
#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/report/writers/json_writer.hpp>
#include <nestim/report/writers/text_table.hpp>
#include <nestim/report/writers/typeset.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::string spaced(const std::vector<std::string>& words) {
  return fmt::format("{}", fmt::join(words, " "));
}

// An objective may have hundreds.
std::string abridged(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 12;
  if (names.size() <= most_shown) return spaced(names);
  return fmt::format("{} {} ... {} ({} in all)", names[0], names[1], names.back(), names.size());
}

// Rows of one kind from one folder, so that neither is repeated on every line.
void write_section(std::span<const PluginRow> rows, const Sink& sink) {
  const PluginRow& first = rows.front();
  sink(printable(fmt::format("{}s in {}", first.kind, first.path.parent_path().string())) + "\n");
  TextTable table;
  for (const char* title : {"name", "parameters", "capabilities", "options", "CPU", "file"})
    table.add_column(title);
  const PluginRow* above = nullptr;
  for (const PluginRow& row : rows) {
    table.add(row.name);
    table.add(abridged(row.parameters));
    table.add(spaced(row.capabilities));
    if (!above || above->path != row.path) {
      table.add(spaced(row.options));
      table.add(row.cpu_level);
      table.add(row.path.filename().string());
    }
    table.end_row();
    above = &row;
  }
  table.write(sink, 2);
}

void write_table(std::span<const PluginRow> rows, const Sink& sink) {
  if (rows.empty()) sink("No plugins were found.\n");
  while (!rows.empty()) {
    const PluginRow& first = rows.front();
    std::size_t size = 1;
    if (first.error.empty()) {
      const auto starts_section = [&](const PluginRow& row) {
        return row.kind != first.kind || row.path.parent_path() != first.path.parent_path();
      };
      size = std::ranges::find_if(rows, starts_section) - rows.begin();
      write_section(rows.first(size), sink);
    } else {
      sink(printable_lines(fmt::format("broken {} {}\n  {}", first.kind, first.name, first.error)));
    }
    rows = rows.subspan(size);
    if (!rows.empty()) sink("\n");
  }
}

void write_json(std::span<const PluginRow> rows, const Sink& sink) {
  JsonWriter json(sink);
  json.begin_object(on_lines).key("format").integer(1).key("plugins").begin_list(on_lines);
  for (const PluginRow& row : rows) {
    json.begin_object(on_lines).key("kind").text(row.kind).key("name").text(row.name);
    json.key("summary").text_or_null(row.summary);
    json.key("parameters").texts(row.parameters).key("options").texts(row.options);
    json.key("capabilities").texts(row.capabilities);
    json.key("cpu_level").text_or_null(row.cpu_level);
    json.key("path").text_or_null(row.path.string());
    json.key("error").text_or_null(row.error);
    json.end();
  }
  json.end().end();
}

void write_csv(std::span<const PluginRow> rows, const Sink& sink) {
  CsvWriter csv(sink);
  csv.header({},
             std::to_array<std::string_view>({"kind", "name", "summary", "parameters", "options",
                                              "capabilities", "cpu_level", "path", "error"}));
  for (const PluginRow& row : rows) {
    csv.text(row.kind).text(row.name).text(row.summary).text(spaced(row.parameters));
    csv.text(spaced(row.options)).text(spaced(row.capabilities)).text(row.cpu_level);
    csv.text(row.path.string()).text(row.error).end_row();
  }
}

}  // namespace

void write_plugins(std::span<const PluginRow> rows, Format format, const Sink& sink) {
  if (format == Format::json) return write_json(rows, sink);
  if (format == Format::csv) return write_csv(rows, sink);
  write_table(rows, typeset(format, sink));
}

}  // namespace nestim
