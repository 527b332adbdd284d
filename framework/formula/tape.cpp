#include <algorithm>
#include <numeric>

#include <nestim/formula/program.hpp>
#include <nestim/formula/rounding.hpp>
#include <nestim/formula/tape.hpp>

namespace nestim {
namespace {

// Where the slope is known or bounded, the operation need not be done again.
double quick_error_of(std::uint32_t code, double result, double a, double of_a, double b,
                      double of_b) {
  if (code == NESTIM_OP_MULTIPLY) return error_of(NESTIM_OP_MULTIPLY, result, a, of_a, b, of_b);
  if (code == NESTIM_OP_ADD || code == NESTIM_OP_SUBTRACT)
    return error_of(NESTIM_OP_ADD, result, a, of_a, b, of_b);
  const double own = epsilon / 2 * std::abs(result);
  switch (code) {
    case NESTIM_OP_NEGATE:
    case NESTIM_OP_ABS:
      return of_a;
    case NESTIM_OP_SIN:
    case NESTIM_OP_COS:
      return own + of_a * (std::sqrt(std::abs(1 - result * result)) + of_a);
    case NESTIM_OP_LOG:
      return own + of_a / a;
    case NESTIM_OP_DIVIDE:
      return own + (of_a + std::abs(result) * of_b) / std::abs(b);
    default:
      return error_of(code, result, a, of_a, b, of_b);
  }
}

// The root of a square does.
bool may_join_pieces(std::uint32_t code) {
  constexpr std::array<std::uint32_t, 9> codes{
      NESTIM_OP_ABS,        NESTIM_OP_SIGN,  NESTIM_OP_MIN,  NESTIM_OP_MAX,  NESTIM_OP_LESS,
      NESTIM_OP_LESS_EQUAL, NESTIM_OP_EQUAL, NESTIM_OP_SQRT, NESTIM_OP_POWER};
  return std::ranges::count(codes, code) > 0;
}

}  // namespace

Tape::Tape(const Formula& formula) : results_(formula.symbols.size() + 1) {
  const auto inputs = static_cast<std::uint32_t>(formula.symbols.size());
  std::vector<std::size_t> symbols(inputs);
  std::iota(symbols.begin(), symbols.end(), 0);
  const Program code(formula, symbols, {}, false);
  const nestim_program program = code.view();

  std::vector<std::uint32_t> places;
  for (const nestim_operation& each : std::span(program.operations, program.operation_count)) {
    const bool is_input = each.code == NESTIM_OP_PARAMETER;
    places.push_back(is_input ? each.left : static_cast<std::uint32_t>(results_.size()));
    if (!is_input) results_.push_back(each.constant);
    if (operand_count(each.code) > 0)
      steps_.push_back({each.code, places[each.left], places[each.right], places.back()});
  }
  errors_.resize(results_.size());
  is_analytic_ = std::ranges::none_of(steps_, may_join_pieces, &Step::code);

  // The place after the inputs stays 0.
  const auto place_of = [&](std::size_t column, unsigned order) {
    const std::uint32_t place =
        program.outputs[column] < 0 ? inputs : places[program.outputs[column]];
    const auto past = std::ranges::upper_bound(steps_, place, {}, &Step::result) - steps_.begin();
    for (std::size_t& end : std::span(ends_).subspan(order)) end = std::max<std::size_t>(end, past);
    return place;
  };
  value_ = place_of(0, 0);
  for (std::uint32_t i = 0; i < inputs; ++i) {
    slopes_.push_back(place_of(1 + i, 1));
    for (std::uint32_t j = 0; j <= i; ++j)
      if (const std::uint32_t place = place_of(second_column(inputs, i, j), 2); place != inputs)
        bends_.push_back({i, j, place});
  }
}

bool Tape::run(unsigned order) {
  double* const results = results_.data();
  if (done_ == 0) rounding_ = -1;
  if (done_ < ends_[order]) {
    for (const auto& [code, left, right, result] :
         std::span(steps_).subspan(done_, ends_[order] - done_)) {
      // These are most of any derivative, and a branch is predicted better than a table.
      const double a = results[left];
      const double b = results[right];
      double& to = results[result];
      if (code == NESTIM_OP_MULTIPLY) {
        to = a * b;
      } else if (code == NESTIM_OP_CHAIN) {
        to = a * b;
        if (std::isnan(to)) [[unlikely]]
          to = operate(code, a, b);
      } else if (code == NESTIM_OP_ADD) {
        to = a + b;
      } else {
        to = code == NESTIM_OP_SUBTRACT ? a - b : operate(code, a, b);
      }
    }
    done_ = ends_[order];
  }
  return std::isfinite(value());
}

double Tape::rounding() {
  if (rounding_ >= 0) return rounding_;
  for (std::size_t i = 0; i < slopes_.size(); ++i) errors_[i] = epsilon / 2 * std::abs(results_[i]);
  for (const auto& [code, left, right, result] : std::span(steps_).first(ends_[0]))
    errors_[result] = quick_error_of(code, results_[result], results_[left], errors_[left],
                                     results_[right], errors_[right]);
  return rounding_ = std::isfinite(errors_[value_]) ? errors_[value_] : 0;
}

}  // namespace nestim
