#include <array>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <memory>
#include <system_error>

#include <fmt/format.h>

#include <nestim/plan/limits.hpp>
#include <nestim/plan/models.hpp>
#include <nestim/plan/read.hpp>
#include <nestim/plan/sections.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/unicode.hpp>

namespace nestim {
namespace {

// Reads just past the limit on size, so that an endless file is refused too.
std::string read_text(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  std::string text;
  std::array<char, 4096> block{};
  while (file && text.size() <= plan_limits::bytes) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), file.get());
    text.append(block.data(), size);
    if (size < block.size()) break;
  }
  if (!file || std::ferror(file.get()))
    throw Error(path,
                fmt::format("cannot read the plan: {}", std::generic_category().message(errno)));
  return text;
}

// Names and labels then match the data's, which are in the same form. A path is bytes, not text.
void normalize_text(Node& node) {
  if (!is_ascii_text(node.key)) node.key = normal_form(node.key);
  if (!is_ascii_text(node.text) && node.key != "file") node.text = normal_form(node.text);
  for (Node& child : node.children) normalize_text(child);
}

void record_places(const Node& node, const std::string& path, Plan& plan) {
  plan.places.emplace(path, node.place);
  // A table may stand for a list of one, and is then found under number 0.
  const bool is_only_item =
      node.kind == Node::Kind::table &&
      (path == "strategy" || (path.starts_with("strategy.") && node.key == "levels"));
  const std::string prefix = path + (is_only_item ? ".0" : "") + (path.empty() ? "" : ".");
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const Node& child = node.children[i];
    record_places(child, prefix + (node.kind == Node::Kind::list ? std::to_string(i) : child.key),
                  plan);
  }
}

std::optional<std::uint64_t> read_seed(const Field& root) {
  std::optional<std::uint64_t> seed;
  for (const std::string_view name : {"inference", "simulate"}) {
    const auto table = root.find(name);
    const auto field = table ? table->find("seed") : std::nullopt;
    if (!field) continue;
    const std::uint64_t value = field->count(0, std::numeric_limits<std::int64_t>::max());
    if (seed && *seed != value)
      field->fail("differs from inference.seed", "A plan has one seed. Remove one of the two.");
    seed = value;
  }
  return seed;
}

void name_places(Node& node, const std::string& path) {
  node.place = path.empty() ? "plan" : path + " in the plan";
  node.from_flag = true;
  for (std::size_t index = 0; Node & child : node.children)
    name_places(child, (path.empty() ? "" : path + '.') +
                           (node.kind == Node::Kind::list ? std::to_string(index++) : child.key));
}

Plan plan_in(Node document, const std::string& name, const Overrides& overrides) {
  normalize_text(document);  // for the keys that flags name
  for (const Override& change : overrides) change.apply(document);
  normalize_text(document);
  const Field root(document, "");
  root.expect(PlanSection::plan);

  const std::filesystem::path path(name);
  Plan plan{.name = (path.extension() == ".toml" ? path.stem() : path.filename()).string()};
  if (const auto data = root.find("data")) plan.data = read_data(*data, path.parent_path());
  if (const auto model = root.find("model")) read_models(*model, plan);
  if (const auto parameters = root.find("parameters"))
    plan.parameters = read_parameters(*parameters);
  if (const auto strategies = root.find("strategy")) plan.strategies = read_strategies(*strategies);
  if (const auto inference = root.find("inference")) plan.inference = read_inference(*inference);
  if (const auto simulate = root.find("simulate")) plan.simulate = read_simulate(*simulate);
  if (const auto figures = root.find("figures")) plan.figures = read_figures(*figures);
  plan.seed = read_seed(root).value_or(plan.seed);
  record_places(document, "", plan);
  // A lone model needs no table of its own for its settings, and no number in its places.
  if (plan.rivals.empty() && (!plan.own_parameters.empty() || plan.places.contains("model.0")))
    plan = plans_of_models(plan).front();

  if (plan.model.is_empty())
    throw Error(plan.place("model"), "the plan has no model",
                "Give a distribution, a formula, a curve or a log_density under [model]; or, "
                "without data, minimize or residuals.");
  if (plan.model.is_objective())
    for (const std::string_view key : {"data", "simulate"})
      if (const auto table = root.find(key))
        table->fail("does not go with an objective, which has no data",
                    "Remove it. To minimize a sum over rows, type one row's term, negated, as "
                    "`log_density`.");
  return plan;
}

}  // namespace

Plan read_plan(const std::string& path, const Overrides& overrides) {
  return parse_plan(read_text(path), path, overrides);
}

Plan parse_plan(std::string_view text, const std::string& name, const Overrides& overrides) {
  return plan_in(parse_document(text, name), name, overrides);
}

Plan plan_of(const Overrides& overrides) { return plan_in({}, "", overrides); }

Plan plan_of(Node document, const Overrides& overrides) {
  if (document.kind != Node::Kind::table)
    throw Error("plan", "expected a table, with keys such as model and data");
  check_tree(document, "plan");
  name_places(document, "");
  return plan_in(std::move(document), "plan", overrides);
}

}  // namespace nestim
