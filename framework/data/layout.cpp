#include <algorithm>
#include <list>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/data/layout.hpp>
#include <nestim/data/sample.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

constexpr auto npos = std::string_view::npos;
// The rarer a character is inside a cell, the surer it is as a separator.
constexpr std::string_view usual_separators = "\t;,| ";

// Moves past the first `count` lines of the file.
void skip_lines(Input& input, std::size_t count) {
  Splitter lines(no_separator);
  while (input.first_line() <= count) {
    if (input.window().empty())
      throw Error(input.name(),
                  fmt::format("skip = {} leaves nothing, as the file has {}", count,
                              count_of(input.first_line() - 1, "line")),
                  "Set skip to the number of lines above the table.");
    lines.start(input.window(), input.first_line(), true);
    while (lines.line() <= count && lines.skip_line()) continue;
    input.advance(lines.consumed(), lines.line());
  }
}

// Excel reads and writes a first line such as "sep=;".
std::optional<char> declared_separator(Input& input) {
  std::string_view line = input.window().substr(0, input.window().find_first_of("\r\n"));
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || !line.starts_with("sep=") || line.find_first_not_of("\",; ", 5) != npos)
    return {};
  const char separator = line[4];
  skip_lines(input, input.first_line());
  return separator;
}

// One sample for each separator worth trying. With none given, the last has a single column.
std::list<FileSample> take_samples(const Input& input, const FileFormat& format) {
  std::list<FileSample> samples;
  const bool starts_at_header = format.skip.has_value();
  if (format.separator) {
    samples.emplace_back(input, *format.separator, starts_at_header);
    return samples;
  }
  for (const char separator : usual_separators) {
    // Runs of tabs, as in a table aligned by hand, count as spaces.
    const std::string_view window = input.window();
    if (window.find(separator) != npos || (separator == ' ' && window.find('\t') != npos))
      samples.emplace_back(input, separator, starts_at_header);
  }
  samples.emplace_back(input, no_separator, starts_at_header);
  return samples;
}

// Whether the names, from the header or the plan, suit the first row as this separator cuts it.
bool has_names(const FileSample& sample, const FileFormat& format) {
  const Record& first = sample.rows().front();
  if (const std::size_t width = format.columns.size(); width > 0)
    return first.cells.size() >= width && first.filled() <= width;
  if (!sample.header()) return false;
  // A title that splits by chance has the true header, in one piece, below it.
  return sample.width() == 1 || sample.body().empty() || sample.body().front().cells.size() > 1 ||
         is_number(sample.body().front().text);
}

const FileSample& choose(const std::list<FileSample>& samples, const FileFormat& format) {
  const FileSample& last = samples.back();
  std::vector<const FileSample*> candidates;
  for (const FileSample& sample : samples)
    if (sample.width() > 1 || (&sample == &last && sample.width() == 1))
      candidates.push_back(&sample);
  if (candidates.empty()) {
    const auto splitting = std::ranges::find_if(samples, [](const FileSample& sample) {
      return sample.separator() != ' ' && !sample.rows().empty() &&
             sample.rows()[0].cells.size() > 1;
    });
    return splitting == samples.end() ? last : *splitting;
  }

  // In a tie, 1,5 is one number and 1 109 is two, unless a name of one word stands above it.
  const FileSample* most = *std::ranges::max_element(candidates, {}, [](const FileSample* sample) {
    return std::pair(sample->agreeing(), sample->separator() != ',');
  });
  const bool has_columns_by_spaces = most->separator() == ' ' && format.columns.empty();
  const FileSample* chosen = nullptr;
  for (const FileSample* sample : candidates) {
    if (2 * sample->agreeing() < most->agreeing() || !has_names(*sample, format)) continue;
    if (sample == &last && has_columns_by_spaces && sample->header() &&
        sample->header()->cells[0].find(' ') != npos)
      continue;
    const bool aligns_tabs = chosen && chosen->separator() == '\t' && sample->separator() == ' ' &&
                             sample->agreeing() > chosen->agreeing();
    if (!chosen || aligns_tabs) chosen = sample;
  }
  return chosen ? *chosen : *most;
}

bool has_comma(const Record& row) {
  const std::size_t comma = row.text.find(',');
  return comma != npos && comma + 1 < row.text.size();
}

// "Time, ms" over 0,52 is either one column or two.
void refuse_doubtful_comma(const Input& input, const FileSample& sample) {
  const std::string_view header = sample.header()->text;
  const std::span<const Record> body = sample.body();
  const auto is_one_number = [](const Record& row) { return is_number(row.text); };
  const auto is_odd_as_two = [](const Record& row) {
    return row.cells.back().size() > 1 && row.cells.back()[0] == '0';
  };
  const auto example = std::ranges::find_if(body, has_comma);
  if (!has_comma(*sample.header()) || header.starts_with('"') || example == body.end()) return;
  if (sample.separator() == no_separator ||
      (std::ranges::all_of(body, is_one_number) &&
       (header.find(", ") != npos || std::ranges::any_of(body, is_odd_as_two))))
    throw Error(place_of(input.name(), example->line),
                in_quotes(example->text) + " could be one number or two",
                R"(In [data], set separator = "," for two columns or separator = ";" for one.)");
}

[[noreturn]] void refuse_missing_header(const Input& input, const FileSample& sample) {
  const std::size_t first =
      sample.first_typical() < sample.rows().size() ? sample.first_typical() : 0;
  const Record& row = sample.rows()[first];
  const std::string place = place_of(input.name(), row.line);
  const std::string name_them =
      fmt::format(R"({}columns = ["a", "b", ...] with {})",
                  row.line > 1 ? fmt::format("skip = {} and ", row.line - 1) : "",
                  count_of(row.filled(), "name"));
  if (first == 0)
    throw Error(place, fmt::format("there is no header to name the {} columns", row.filled()),
                fmt::format("In [data], set {}. If there is a header, set skip to the number of "
                            "lines above it.",
                            name_them));
  const Record& above = sample.rows()[first - 1];
  throw Error(place,
              fmt::format("this row has {}, but line {}, which would be the header, has {}",
                          count_of(row.cells.size(), "cell"), above.line, above.filled()),
              fmt::format("{}In [data], set separator, or set {}.",
                          sample.separator() == ',' ? "A number with a comma needs quotes. " : "",
                          name_them));
}

std::vector<FileColumn> describe_columns(const std::vector<std::string>& names,
                                         std::span<const Record> body, char separator,
                                         std::optional<char> decimal) {
  std::vector<NumberEvidence> evidence(names.size());
  std::vector<bool> has_number(names.size());
  std::vector<bool> has_text(names.size());
  for (const Record& row : body) {
    for (std::size_t j = 0; j < std::min(names.size(), row.cells.size()); ++j) {
      evidence[j].add(row.cells[j]);
      if (is_number(row.cells[j]))
        has_number[j] = true;
      else if (!is_missing_number(row.cells[j]))
        has_text[j] = true;
    }
  }
  NumberEvidence file;
  for (std::size_t j = 0; j < names.size(); ++j) {
    file.point = file.point || (evidence[j].point && !has_text[j]);
    file.comma = file.comma || (evidence[j].comma && !has_text[j]);
  }
  std::vector<FileColumn> columns;
  columns.reserve(names.size());
  for (std::size_t j = 0; j < names.size(); ++j)
    columns.push_back(
        {names[j], has_number[j] && !has_text[j],
         decimal ? NumberReader(*decimal) : NumberReader(evidence[j], file, separator),
         has_text[j] && !has_number[j]});
  return columns;
}

std::vector<std::string> take_header(const Input& input, const FileSample& sample,
                                     const Record& header, FileLayout& layout) {
  layout.header_line = header.line;
  layout.data_line = header.line + count_line_ends(header.text) + 1;
  const std::string place = place_of(input.name(), header.line);
  const Record& first = sample.rows().front();
  // A title may hold a lone number, such as a year, but not a table of them.
  std::size_t numbers = 0;
  for (const Record& row : sample.rows()) {
    if (row.line >= header.line) break;
    if (static_cast<std::size_t>(std::ranges::count_if(row.cells, is_number)) == row.filled())
      numbers += row.filled();
    if (numbers > 1)
      throw Error(
          place_of(input.name(), row.line),
          fmt::format("there are numbers above line {}, which looks like the header", header.line),
          fmt::format(
              "Keep one table in the file, or in [data] set skip = {} to read the lower one.",
              header.line - 1));
  }
  if (first.line != header.line)
    layout.notes.push_back(
        fmt::format("{}: took this {} as the header", place,
                    first.line < header.line ? "line, below a title," : "comment"));
  if (sample.first_typical() > 1 && sample.first_typical() < sample.rows().size())
    layout.hint = fmt::format(
        "Line {} was taken as the header; for another, set skip in [data] to the number of lines "
        "above it.",
        header.line);
  std::vector<std::string> names(header.cells.begin(), header.cells.end());
  for (std::string& name : names) {
    if (is_utf8_text(name)) continue;
    name = printable(name);
    layout.hint = fmt::format("Line {} is not UTF-8 text. {}", header.line, save_as_utf8);
  }
  if (sample.has_row_names()) {
    names.insert(names.begin(), "");
    layout.notes.push_back(place +
                           ": the header is one cell short, so took the first column as row names");
  }
  return names;
}

// Reads on while the window holds nothing but blank lines and comments.
void reach_first_row(Input& input) {
  Splitter splitter(no_separator);
  for (Record record;; input.advance(splitter.consumed(), splitter.line())) {
    splitter.start(input.window(), input.first_line(), true);
    while (splitter.next(record))
      if (!record.is_comment() && !record.is_blank()) return;
    if (input.is_last()) return;
  }
}

}  // namespace

FileLayout find_layout(Input& input, FileFormat format) {
  const std::optional<char> declared = declared_separator(input);
  if (!format.separator) format.separator = declared;
  skip_lines(input, format.skip.value_or(0));
  reach_first_row(input);

  const std::list<FileSample> samples = take_samples(input, format);
  const FileSample& sample = choose(samples, format);
  if (sample.rows().empty())
    throw Error(input.name(), format.skip.value_or(0) > 0
                                  ? fmt::format("there are no data after skip = {}", *format.skip)
                                  : "the file is empty: it has no rows of data");

  FileLayout layout{
      .separator = sample.separator(), .data_line = input.first_line(), .shape = sample.shape()};
  std::vector<std::string> names = format.columns;
  std::span<const Record> body = sample.rows();
  if (!names.empty()) {
    layout.hint = "The names are those of columns in [data].";
  } else if (sample.header()) {
    if (!format.separator) refuse_doubtful_comma(input, sample);
    names = take_header(input, sample, *sample.header(), layout);
    body = sample.body();
  } else if (sample.agreeing() == 0) {
    names = take_header(input, sample, body.front(), layout);
    body = body.subspan(1);
  } else if (std::ranges::all_of(body, [](const Record& row) { return row.filled() == 1; })) {
    names = {"x"};
    if (!format.decimal && std::ranges::any_of(body, has_comma))
      layout.notes.push_back(input.name() +
                             ": read one column of numbers with commas in them; if there are two "
                             "columns, name them with columns in [data]");
  } else {
    refuse_missing_header(input, sample);
  }
  if (names.size() > most_columns)
    throw Error(place_of(input.name(), sample.rows().front().line),
                fmt::format("{} columns are more than the limit of {}", names.size(), most_columns),
                "Save one observation on each line.");
  layout.columns = describe_columns(names, body, layout.separator, format.decimal);
  return layout;
}

}  // namespace nestim
