#include <algorithm>

#include <fmt/format.h>

#include <nestim/data/cell.hpp>
#include <nestim/formula/conditions.hpp>
#include <nestim/formula/lexer.hpp>
#include <nestim/formula/parser.hpp>
#include <nestim/model/problem/computed.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/remedied.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

// Writes each computed column out in the source's own, so that a filter can use it before any row
// is kept.
class ColumnWriter {
 public:
  ColumnWriter(const Plan& plan, const Source& source, std::vector<ComputedColumn>& computed)
      : plan_(plan), source_(source), computed_(computed) {}

  std::string written_out(const std::string& typed, const std::string& place) const {
    if (plan_.data.compute.empty() || typed.empty()) return typed;
    parse_computation(typed, place);  // so that a mistake is shown as it was typed
    std::string text;
    std::size_t copied = 0;
    for (Lexer lexer(typed, place); lexer.peek().kind != Token::Kind::end;) {
      const Token token = lexer.take();
      const bool is_quoted = token.kind == Token::Kind::quoted_name;
      if (!is_quoted && (token.kind != Token::Kind::word || lexer.peek().is("("))) continue;
      const auto name = find_column(normal_form(token.spelling), source_.columns());
      if (!name || !find_entry(plan_.data.compute, *name)) continue;
      text += fmt::format("{}({})", typed.substr(copied, token.offset - copied),
                          earlier(*name, place).text);
      copied = token.offset + token.spelling.size() + (is_quoted ? 2 : 0);
      if (text.size() > longest_formula) break;  // which the parser then refuses
    }
    return text + typed.substr(copied);
  }

  void add(const std::string& name, const std::string& typed, const std::string& place) {
    const std::string text = written_out(typed, place);
    parse_computation(text, place);
    Formula formula = parse_formula("(" + text + ")", place);
    for (Symbol& symbol : formula.symbols) {
      std::string& column = symbol.is_indicator() ? symbol.column : symbol.name;
      try {
        column = require_column(column, source_, place);
      } catch (const Error& error) {
        if (symbol.is_indicator() || !has_condition(formula)) throw;
        throw remedied(error,
                       fmt::format("If it is a label, put it in quotes: {}.", in_quotes(column)));
      }
      if (symbol.is_indicator()) symbol.name = indicator_name(symbol.column, symbol.label);
    }
    computed_.push_back({name, text, std::move(formula), place});
  }

 private:
  const ComputedColumn& earlier(const std::string& name, const std::string& place) const {
    const auto found = std::ranges::find(computed_, name, &ComputedColumn::name);
    if (found != computed_.end()) return *found;
    throw Error(place, fmt::format("the column '{}' is not yet computed here", name),
                "A computed column can use the file's columns, and those computed before it.");
  }

  const Plan& plan_;
  const Source& source_;
  std::vector<ComputedColumn>& computed_;
};

}  // namespace

ExtendedSource::ExtendedSource(const Source& source, const Plan& plan)
    : source_(source), columns_(source.columns()) {
  for (const auto& entry : plan.data.compute) {
    if (std::ranges::count(columns_, entry.first) > 0)
      throw Error(plan.place("data.compute." + entry.first),
                  fmt::format("'{}' is already a column of {}", entry.first, source.name()),
                  "Give the computed column another name.");
    columns_.push_back(entry.first);
  }
}

void compile_computed(Columns& columns, const Plan& plan, const Source& source) {
  const DataPlan& data = plan.data;
  ColumnWriter writer(plan, source, columns.computed);
  for (const auto& [name, text] : data.compute)
    writer.add(name, text, plan.place("data.compute." + name));
  columns.where = writer.written_out(data.where, plan.place("data.where"));
  if (!data.event || data.event->condition.empty()) return;

  const std::string& condition = data.event->condition;
  const std::string place = plan.place("data.event");
  if (const auto column = find_column(condition, source.columns());
      column && !find_entry(data.compute, *column))
    throw Error(place, fmt::format("`event` names the column '{}', but not its value", *column),
                fmt::format("Tools disagree on which marks an event, so say it, as in \"{} == 1\".",
                            as_typed(*column)));
  parse_condition(writer.written_out(condition, place), place);
  if (!find_entry(data.compute, condition)) writer.add(condition, condition, place);
}

}  // namespace nestim
