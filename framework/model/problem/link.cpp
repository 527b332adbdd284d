#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include <nestim/formula/program.hpp>
#include <nestim/model/problem/link.hpp>
#include <nestim/sdk/operation.hpp>
#include <nestim/support/error.hpp>

namespace nestim {
namespace {

// Adds to a formula the nodes of its logarithm, logit or probit, where those cancel its last steps.
class Unlinker {
 public:
  Unlinker(Formula& formula, std::span<const std::size_t> free) : nodes_(formula.nodes) {
    for (const nestim_operation& node : nodes_) {
      const unsigned operands = operand_count(node.code);
      is_known_.push_back(node.code == NESTIM_OP_PARAMETER
                              ? std::ranges::count(free, node.left) == 0
                              : (operands < 1 || is_known_[node.left]) &&
                                    (operands < 2 || is_known_[node.right]));
    }
  }

  // A known factor, such as an exposure, becomes an offset.
  std::optional<std::uint32_t> logarithm_of(std::uint32_t index) {
    nestim_operation node = nodes_[index];
    if (node.code == NESTIM_OP_EXP) return node.left;
    const bool multiplies = node.code == NESTIM_OP_MULTIPLY;
    if (multiplies && is_known_[node.left]) std::swap(node.left, node.right);
    if (!(multiplies || node.code == NESTIM_OP_DIVIDE) || !is_known_[node.right]) return {};
    const std::optional<std::uint32_t> rest = logarithm_of(node.left);
    if (!rest) return {};
    return add(multiplies ? NESTIM_OP_ADD : NESTIM_OP_SUBTRACT, *rest,
               add(NESTIM_OP_LOG, node.right, node.right));
  }

  // Of logistic(u), 1/(1 + exp(-u)) and exp(u)/(1 + exp(u)).
  std::optional<std::uint32_t> logit_of(std::uint32_t index) {
    const nestim_operation node = nodes_[index];
    if (node.code == NESTIM_OP_LOGISTIC) return node.left;
    if (node.code != NESTIM_OP_DIVIDE || nodes_[node.right].code != NESTIM_OP_ADD) return {};
    nestim_operation sum = nodes_[node.right];
    if (!is_one(sum.left)) std::swap(sum.left, sum.right);
    if (!is_one(sum.left) || nodes_[sum.right].code != NESTIM_OP_EXP) return {};
    const std::uint32_t exponent = nodes_[sum.right].left;
    if (node.left == sum.right) return exponent;
    if (!is_one(node.left)) return {};
    return add(NESTIM_OP_NEGATE, exponent, exponent);
  }

 private:
  bool is_one(std::uint32_t index) const {
    return nodes_[index].code == NESTIM_OP_CONSTANT && nodes_[index].constant == 1;
  }
  std::uint32_t add(std::uint32_t code, std::uint32_t left, std::uint32_t right) {
    nodes_.push_back({code, left, right});
    return static_cast<std::uint32_t>(nodes_.size() - 1);
  }

  std::vector<nestim_operation>& nodes_;
  std::vector<bool> is_known_;  // it has no free symbol in it
};

const nestim_parameter& described_parameter(const Problem& problem) {
  return problem.distribution.parameters()[problem.described_argument()];
}

bool is_share(const nestim_parameter& parameter) {
  return parameter.lower == 0 && parameter.upper == 1;
}

enum class Meaning { value, logarithm, rate, probability };

// What a formula without a link is, beside the response.
Meaning meaning_in(const Problem& problem) {
  const nestim_parameter& parameter = described_parameter(problem);
  if (parameter.role == NESTIM_LOG_SCALE) return Meaning::logarithm;
  if (parameter.role == NESTIM_RATE) return Meaning::rate;
  return problem.distribution.is_discrete() && is_share(parameter) ? Meaning::probability
                                                                   : Meaning::value;
}

std::string described_in_words(const Problem& problem) {
  return fmt::format("the {} of {}{}", described_parameter(problem).name, problem.distribution.name,
                     meaning_in(problem) == Meaning::logarithm ? " (a logarithm)" : "");
}

}  // namespace

Formula with_inverse_link(Formula formula, const Plan& plan, const Problem& problem) {
  const std::string& name = plan.model.link;
  if (name.empty()) return formula;
  const auto link =
      static_cast<LinkFunction>(std::ranges::find(link_names, name) - link_names.begin());
  const bool is_log = link == LinkFunction::log;
  if (link == LinkFunction::identity || (is_log && meaning_in(problem) == Meaning::logarithm))
    return formula;
  if (!is_log && !is_share(described_parameter(problem)))
    throw Error(plan.place("model.link"),
                fmt::format("the link {} serves a probability, and the formula is {}", name,
                            described_in_words(problem)),
                R"(Name a distribution such as binomial or beta, or use link = "log".)");
  const std::uint32_t of_share = link == LinkFunction::logit ? NESTIM_OP_LOGISTIC : NESTIM_OP_PNORM;
  const auto last = static_cast<std::uint32_t>(formula.nodes.size() - 1);
  formula.nodes.push_back({is_log ? std::uint32_t{NESTIM_OP_EXP} : of_share, last, last});
  return formula;
}

void check_meanings(const Plan& plan, std::span<const Problem> models) {
  const ModelPlan& model = plan.model;
  if (!model.link.empty() || (model.formula.empty() && model.curve.empty())) return;
  const auto other = std::ranges::find_if(
      models, [&](const Problem& each) { return meaning_in(each) != meaning_in(models.front()); });
  if (other == models.end()) return;
  const bool is_typed = model.curve.empty();
  throw Error(
      plan.place("model.distribution"),
      fmt::format("the {} would be {} but {}, and no `link` is given",
                  is_typed ? "formula" : "curve", described_in_words(models.front()),
                  described_in_words(*other)),
      fmt::format(
          R"({} link = "log" and write the formula of the logarithm: a + b*x in the place )"
          R"(of exp(a + b*x). To keep it as each family's own parameter, add link = "identity".)",
          is_typed ? "In [model], add" : "Type the curve as a formula, add"));
}

LinkFunction split_off_link(Formula& formula, std::span<const std::size_t> free, Interval domain) {
  if (domain.lower != 0 || free.empty()) return LinkFunction::identity;
  Formula predictor = formula;
  Unlinker unlinker(predictor, free);
  const auto last = static_cast<std::uint32_t>(formula.nodes.size() - 1);
  LinkFunction link = LinkFunction::log;
  std::optional<std::uint32_t> result = unlinker.logarithm_of(last);
  if (!result && domain.upper == 1) {
    const bool is_probit = formula.nodes[last].code == NESTIM_OP_PNORM;
    link = is_probit ? LinkFunction::probit : LinkFunction::logit;
    result = is_probit ? formula.nodes[last].left : unlinker.logit_of(last);
  }
  if (!result) return LinkFunction::identity;
  predictor.nodes.resize(*result + 1);
  if (linear_symbols(predictor, free).size() < free.size()) return LinkFunction::identity;
  formula = std::move(predictor);
  return link;
}

double predictor_for(LinkFunction link, double value) {
  constexpr double logits_in_a_probit = 1.7;  // with which the two curves are within 0.01
  if (link == LinkFunction::identity) return value;
  if (link == LinkFunction::log) return std::log(value);
  return std::log(value / (1 - value)) / (link == LinkFunction::probit ? logits_in_a_probit : 1);
}

}  // namespace nestim
