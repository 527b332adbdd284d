#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <nestim/formula/filter.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/labels.hpp>

namespace nestim {
namespace {

using Decision = Filter::Decision;
using Kind = SyntaxNode::Kind;
using enum Filter::Outcome;

Decision decided(bool holds) { return {holds ? kept : removed}; }

Decision worse(Decision a, Decision b) { return b.outcome > a.outcome ? b : a; }

Decision opposite(Decision a) { return a.outcome <= removed ? decided(a.outcome == removed) : a; }

// One false side settles it, so `rt != 'timeout' and rt < 3` meets no fault.
Decision both(Decision a, Decision b) {
  return a.outcome == removed || b.outcome == removed ? decided(false) : worse(a, b);
}

}  // namespace

Filter::Filter(Syntax terms) : terms_(std::make_shared<Syntax>(std::move(terms))) {
  for (const SyntaxNode& term : *terms_)
    if (term.kind == Kind::name && std::ranges::count(names_, term.text) == 0)
      names_.push_back(term.text);
  values_.resize(names_.size());
  std::vector<std::size_t> places;
  places.reserve(terms_->size());
  for (const SyntaxNode& term : *terms_) {
    if (term.kind == Kind::name) {
      places.push_back(std::ranges::find(names_, term.text) - names_.begin());
      continue;
    }
    places.push_back(values_.size());
    values_.emplace_back().fill({{}, term.number, term.text, term.kind == Kind::text});
    if (term.kind != Kind::number && term.kind != Kind::text)
      steps_.push_back(
          {term.kind, term.code, places[term.left], places[term.right], places.back()});
  }
}

void Filter::decide(std::size_t rows) {
  for (const Step& step : steps_) run(step, rows);
}

void Filter::run(const Step& step, std::size_t rows) {
  const auto each_row = [&, &a = values_[step.left], &b = values_[step.right],
                         &result = values_[step.result]](auto judge) {
    for (std::size_t row = 0; row < rows; ++row) result[row].state = judge(a[row], b[row]);
  };
  const auto ordered = [](auto compare) {
    return [=](const Value& a, const Value& b) {
      const Decision operands = worse(a.state, b.state);
      return operands.outcome == kept ? decided(compare(a.number, b.number)) : operands;
    };
  };
  switch (step.kind) {
    case Kind::arithmetic:
      return each_row([&, result = values_[step.result].data()](auto& a, auto& b) mutable {
        const double number = result++->number = operate(step.code, a.number, b.number);
        return worse(worse(a.state, b.state), {std::isnan(number) ? unknown : kept});
      });
    case Kind::truth:
      return each_row([result = values_[step.result].data()](auto& a, auto& /*none*/) mutable {
        result++->number = a.state.outcome == kept ? 1 : 0;
        return a.state.outcome == removed ? Decision{} : a.state;
      });
    case Kind::equal:
      return each_row([](auto& a, auto& b) { return equality(a, b); });
    case Kind::less:
      return each_row(ordered(std::less()));
    case Kind::less_or_equal:
      return each_row(ordered(std::less_equal()));
    case Kind::both:
      return each_row([](auto& a, auto& b) { return both(a.state, b.state); });
    case Kind::either:
      return each_row(
          [](auto& a, auto& b) { return opposite(both(opposite(a.state), opposite(b.state))); });
    default:
      return each_row([](auto& a, auto& /*none*/) { return opposite(a.state); });
  }
}

inline Decision Filter::equality(const Value& a, const Value& b) {
  const Decision doubt = worse(a.is_text ? Decision{} : a.state, b.is_text ? Decision{} : b.state);
  if (doubt.outcome != kept) return doubt;
  return decided(a.is_text || b.is_text ? same_label(a.text, b.text, Spelling::exact)
                                        : a.number == b.number);
}

}  // namespace nestim
