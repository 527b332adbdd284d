#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nestim/plan/write.hpp>
#include <nestim/support/ascii.hpp>
#include <nestim/support/text.hpp>

namespace nestim {
namespace {

std::string value_of(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\')
      quoted += {'\\', c};
    else if (is_control(c))
      quoted += fmt::format("\\u{:04X}", static_cast<int>(c));
    else
      quoted += c;
  }
  return quoted + '"';
}

std::string value_of(char c) { return value_of(std::string(1, c)); }
std::string value_of(std::size_t count) { return std::to_string(count); }
std::string value_of(double number) { return fmt::format("{}", number); }

std::string value_of(const std::variant<double, std::string>& either) {
  return std::visit([](const auto& value) { return value_of(value); }, either);
}

std::string value_of(const PluginPlan& plugin);
std::string value_of(const PriorPlan& prior);
std::string value_of(const ParameterPlan& parameter);
std::string value_of(const LevelPlan& level);

template <class Item>
std::string value_of(const std::vector<Item>& list) {
  std::vector<std::string> items;
  items.reserve(list.size());
  for (const Item& item : list) items.push_back(value_of(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string value_of(const AtPlan& at) {
  return at.is_list ? value_of(at.values) : value_of(at.values.front());
}

// Collects the lines "key = value" of one table, leaving out what is empty.
class Lines {
 public:
  Lines& written(const std::string& key, const std::string& value) {
    const bool bare = std::ranges::all_of(
        key, [](char c) { return ascii::is_alphanumeric(c) || c == '_' || c == '-'; });
    if (!value.empty()) lines_.push_back(fmt::format("{} = {}", bare ? key : value_of(key), value));
    return *this;
  }

  template <class Value>
  Lines& add(const std::string& key, const Value& value) {
    if constexpr (requires { value.has_value(); })
      return value ? add(key, *value) : *this;
    else if constexpr (requires { value.empty(); })
      return value.empty() ? *this : written(key, value_of(value));
    else
      return written(key, value_of(value));
  }

  template <class Value>
  Lines& add_each(const Entries<Value>& entries) {
    for (const auto& [key, value] : entries) add(key, value);
    return *this;
  }

  template <class Value>
  Lines& add_changed(const std::string& key, const Value& value, const Value& usual) {
    return value == usual ? *this : add(key, value);
  }

  Lines& add_plugin(const std::string& key, const PluginPlan& plugin) {
    return plugin.name.empty() ? *this : add(key, plugin);
  }
  // Of a strategy or a level.
  Lines& add_plugins(const auto& plan) {
    std::vector<PluginPlan> chain = plan.then;
    chain.insert(chain.begin(), plan.minimizer);
    add_plugin("estimator", plan.estimator);
    if (!plan.minimizer.name.empty()) add_one_or_list("minimizer", chain);
    return add_one_or_list("fallback", plan.fallback);
  }
  template <class Item>
  Lines& add_one_or_list(const std::string& key, const std::vector<Item>& list) {
    return list.size() == 1 ? add(key, list.front()) : add(key, list);
  }

  std::string in_braces() const {
    return lines_.empty() ? "" : fmt::format("{{ {} }}", fmt::join(lines_, ", "));
  }

  std::string under(std::string_view header) const {
    return lines_.empty() ? "" : fmt::format("\n{}\n{}\n", header, fmt::join(lines_, "\n"));
  }

 private:
  std::vector<std::string> lines_;
};

std::string value_of(const PluginPlan& plugin) {
  if (plugin.options.empty()) return value_of(plugin.name);
  return Lines().add("name", plugin.name).add_each(plugin.options).in_braces();
}

std::string value_of(const PriorPlan& prior) {
  return Lines().add("distribution", prior.distribution).add_each(prior.parameters).in_braces();
}

std::string value_of(const ParameterPlan& parameter) {
  const std::string settings = Lines()
                                   .add("start", parameter.start)
                                   .add("lower", parameter.lower)
                                   .add("upper", parameter.upper)
                                   .add("fixed", parameter.fixed)
                                   .add("prior", parameter.prior)
                                   .add_one_or_list("per", parameter.per)
                                   .add_one_or_list("random", parameter.random)
                                   .add_one_or_list("reference", parameter.reference)
                                   .add("formula", parameter.formula)
                                   .in_braces();
  // Merely listing a name makes it a parameter of a formula.
  return settings.empty() ? "{}" : settings;
}

std::string value_of(const LevelPlan& level) {
  return Lines().add("parameters", level.parameters).add_plugins(level).in_braces();
}

Lines data_lines(const DataPlan& data) {
  const bool is_path = !data.file.empty() && data.file != "-";
  Lines lines;
  lines.add("file", is_path ? std::filesystem::absolute(data.file).string() : data.file)
      .add("skip", data.format.skip)
      .add("columns", data.format.columns)
      .add("separator", data.format.separator)
      .add("decimal", data.format.decimal)
      .add("response", data.response)
      .add("by", data.by)
      .add("where", data.where)
      .written("compute", Lines().add_each(data.compute).in_braces());
  if (data.event)
    lines.add("event", data.event->condition)
        .written("event", Lines()
                              .add("column", data.event->column)
                              .add("observed", data.event->observed)
                              .in_braces());
  if (data.choice)
    lines.written(
        "choice",
        Lines().add("column", data.choice->column).add("upper", data.choice->upper).in_braces());
  if (data.interval)
    lines.add("interval", std::vector{data.interval->first, data.interval->second});
  return lines.add("count", data.count)
      .written("truncate", Lines()
                               .add("lower", data.truncate_lower)
                               .add("lower", data.truncate_lower_column)
                               .add("upper", data.truncate_upper)
                               .add("upper", data.truncate_upper_column)
                               .in_braces())
      .written("inputs", Lines().add_each(data.inputs).in_braces())
      .add("resolution", data.resolution)
      .add("sigma", data.sigma)
      .written("sigma_x", Lines().add_each(data.sigma_x).in_braces());
}

Lines model_lines(const ModelPlan& model) {
  return Lines()
      .add("name", model.name)
      .add_one_or_list("distribution", model.distributions)
      .add("formula", model.formula)
      .add("link", model.link)
      .add("curve", model.curve)
      .add("log_density", model.log_density)
      .add_one_or_list("minimize", model.minimize)
      .add("residuals", model.residuals)
      .add_plugin("objective", model.objective)
      .add("constraints", model.constraints)
      .add("correlated", model.correlated)
      .add_one_or_list("optimum", model.optimum);
}

std::string model_text(const Plan& plan, const ModelPlan& model) {
  std::string text = model_lines(model).under(plan.rivals.empty() ? "[model]" : "[[model]]");
  if (const auto* own = find_entry(plan.own_parameters, model.name))
    text += Lines().add_each(*own).under("[model.parameters]");
  return text;
}

Lines strategy_lines(const StrategyPlan& strategy) {
  std::string levels;
  for (const LevelPlan& level : strategy.levels) levels += fmt::format("  {},\n", value_of(level));
  return Lines()
      .add("name", strategy.name)
      .add_plugins(strategy)
      .add_changed("starts", strategy.starts, StrategyPlan().starts)
      .add_changed("nodes", strategy.nodes, StrategyPlan().nodes)
      .written("raw", strategy.raw ? "true" : "")
      .written("levels", levels.empty() ? "" : fmt::format("[\n{}]", levels));
}

Lines inference_lines(const InferencePlan& inference) {
  const InferencePlan usual;
  return Lines()
      .add("intervals", std::string(inference.intervals ? name_of(*inference.intervals) : ""))
      .add_changed("level", inference.level, usual.level)
      .add_changed("resamples", inference.resamples, usual.resamples)
      .written("derived", Lines().add_each(inference.derived).in_braces())
      .written("at", Lines().add_each(inference.at).in_braces())
      .written("tests", Lines().add_each(inference.tests).in_braces())
      .written("bootstrap_tests", inference.bootstrap_tests ? "true" : "")
      .written("goodness_of_fit", inference.goodness_of_fit ? "true" : "")
      .written("orthogonal_error", inference.orthogonal_error ? "true" : "");
}

std::string outliers_text(const OutliersPlan& outliers) {
  return Lines()
      .add("add", outliers.add)
      .add("rows", outliers.rows)
      .add("share", outliers.share)
      .in_braces();
}

Lines simulate_lines(const SimulatePlan& simulate) {
  return Lines()
      .written("truth", Lines().add_each(simulate.truth).in_braces())
      .add("n", simulate.n)
      .add("replications", simulate.replications)
      .written("outliers", simulate.outliers ? outliers_text(*simulate.outliers) : "");
}

Lines figures_lines(const FiguresPlan& figures) {
  Lines scales;
  for (const auto& [name, is_logarithmic] : figures.is_logarithmic)
    scales.add(name, std::string(is_logarithmic ? "log" : "linear"));
  const auto* of_first_column = find_entry(figures.groups, "");
  return Lines()
      .written("titles", Lines().add_each(figures.titles).in_braces())
      .written("units", Lines().add_each(figures.units).in_braces())
      .written("scales", scales.in_braces())
      .written("groups", of_first_column ? value_of(*of_first_column)
                                         : Lines().add_each(figures.groups).in_braces())
      .add("show", figures.show);
}

}  // namespace

std::string to_toml(const Plan& plan) {
  std::string text = data_lines(plan.data).under("[data]");
  text += model_text(plan, plan.model);
  for (const ModelPlan& rival : plan.rivals) text += model_text(plan, rival);
  text += Lines().add_each(plan.parameters).under("[parameters]");
  for (const StrategyPlan& strategy : plan.strategies)
    text += strategy_lines(strategy).under("[[strategy]]");
  Lines inference = inference_lines(plan.inference);
  Lines simulate = plan.simulate ? simulate_lines(*plan.simulate) : Lines();
  (plan.simulate ? simulate : inference).add_changed<std::size_t>("seed", plan.seed, Plan().seed);
  text += inference.under("[inference]") + simulate.under("[simulate]");
  text += figures_lines(plan.figures).under("[figures]");
  return text.erase(0, 1);
}

}  // namespace nestim
