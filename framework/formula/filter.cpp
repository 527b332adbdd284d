#include <algorithm>
#include <cmath>

#include <nestim/formula/filter.hpp>
#include <nestim/sdk/operation.hpp>

namespace nestim {
namespace {

using Decision = Filter::Decision;
using Kind = Term::Kind;
using enum Filter::Outcome;

Decision decided(bool holds) { return {holds ? kept : removed}; }

Decision worse(Decision a, Decision b) { return b.outcome > a.outcome ? b : a; }

Decision opposite(Decision a) { return a.outcome <= removed ? decided(a.outcome == removed) : a; }

// One false side settles it, so `rt != 'timeout' and rt < 3` meets no fault.
Decision both(Decision a, Decision b) {
  return a.outcome == removed || b.outcome == removed ? decided(false) : worse(a, b);
}

}  // namespace

Filter::Filter(std::string_view text, std::string_view place)
    : terms_(parse_condition(text, place)), values_(terms_.size()) {
  for (Term& term : terms_) {
    if (term.kind != Kind::name) continue;
    term.left = std::ranges::find(names_, term.text) - names_.begin();
    if (term.left == names_.size()) names_.push_back(term.text);
  }
  columns_.resize(names_.size());
}

Decision Filter::keeps(std::span<const std::string_view> cells, const CellReader& read) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Cell cell = read(cells[i]);
    columns_[i] = {{kept, i}, cell.number, cells[i]};
    if (cell.kind != Cell::Kind::number)
      columns_[i].state.outcome = cell.kind == Cell::Kind::text ? fault : unknown;
  }
  for (std::size_t i = 0; i < terms_.size(); ++i) values_[i] = evaluate(terms_[i]);
  return values_.back().state;
}

Filter::Value Filter::evaluate(const Term& term) const {
  if (term.kind == Kind::name) return columns_[term.left];
  const Value& a = values_[term.left];
  const Value& b = values_[term.right];
  const Decision operands = worse(a.state, b.state);
  switch (term.kind) {
    case Kind::arithmetic: {
      const double result = operate(term.code, a.number, b.number);
      return {worse(operands, {std::isnan(result) ? unknown : kept}), result};
    }
    case Kind::equal:
      return {equality(term)};
    case Kind::less:
      return {operands.outcome == kept ? decided(a.number < b.number) : operands};
    case Kind::less_or_equal:
      return {operands.outcome == kept ? decided(a.number <= b.number) : operands};
    case Kind::both:
      return {both(a.state, b.state)};
    case Kind::either:
      return {opposite(both(opposite(a.state), opposite(b.state)))};
    case Kind::negation:
      return {opposite(a.state)};
    default:
      return {{}, term.number, term.text};
  }
}

Decision Filter::equality(const Term& term) const {
  Decision doubt;
  bool has_text = false;
  for (const std::size_t side : {term.left, term.right}) {
    const Kind kind = terms_[side].kind;
    const Decision state = values_[side].state;
    if (kind == Kind::text || (kind == Kind::name && state.outcome == fault))
      has_text = true;
    else
      doubt = worse(doubt, state);
  }
  if (doubt.outcome != kept) return doubt;
  const Value& a = values_[term.left];
  const Value& b = values_[term.right];
  return decided(has_text ? a.text == b.text : a.number == b.number);
}

}  // namespace nestim
