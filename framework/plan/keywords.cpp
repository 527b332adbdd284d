#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <nestim/plan/keys.hpp>
#include <nestim/plan/keywords.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/lists.hpp>
#include <nestim/support/names.hpp>

namespace nestim {
namespace {

// A keyword that is more than the key of its name.
struct KeyFlag {
  // What a text is: one value, a list between commas, or that only if it has one.
  enum Takes { one_text, always_list, comma_chain };

  std::string_view name, key;
  Takes takes = one_text;
  std::array<std::string_view, 2> replaces{};  // keys of the plan that it cannot go with
};

constexpr auto key_flags = std::to_array<KeyFlag>({
    {"distribution", "model.distribution", KeyFlag::always_list},
    {"formula", "model.formula", KeyFlag::one_text, {"model.curve"}},
    {"curve", "model.curve", KeyFlag::one_text, {"model.formula"}},
    {"minimize", "model.minimize", KeyFlag::one_text, {"model.residuals", "model.objective"}},
    {"residuals", "model.residuals", KeyFlag::always_list, {"model.minimize", "model.objective"}},
    {"objective", "model.objective", KeyFlag::one_text, {"model.minimize", "model.residuals"}},
    {"constraint", "model.constraints"},
    {"by", "data.by", KeyFlag::always_list},
    {"minimizer", "strategy.minimizer", KeyFlag::comma_chain},
    {"fallback", "strategy.fallback", KeyFlag::comma_chain},
    {"seed", "inference.seed", KeyFlag::one_text, {"simulate.seed"}},
});

// Where two have a key of one name, the first counts.
constexpr auto keyword_sections =
    std::to_array<std::pair<PlanSection, std::string_view>>({{PlanSection::data, "data"},
                                                             {PlanSection::model, "model"},
                                                             {PlanSection::strategy, "strategy"},
                                                             {PlanSection::inference, "inference"},
                                                             {PlanSection::simulate, "simulate"}});

bool is_key_of(PlanSection section, std::string_view name) {
  return std::ranges::count(keys_of(section), name) > 0;
}

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::string quoted_key(std::string_view table, std::string_view name) {
  return fmt::format("{}.\"{}\"", table, name);
}

class KeywordReader {
 public:
  void read(const Keyword& keyword) {
    name_ = keyword.name;
    std::ranges::replace(name_, '-', '_');
    place_ = keyword.place.empty() ? "argument '" + keyword.name + "'" : keyword.place;
    check_tree(keyword.value, place_);
    const Node& value = keyword.value;
    if (const auto* flag = std::ranges::find(key_flags, name_, &KeyFlag::name);
        flag != key_flags.end())
      return read_flag(*flag, value);
    if (name_ == "set") return read_assignments(value);
    if (name_ == "compute") return read_computed(value);
    if (name_ == "reference" && value.kind != Node::Kind::table) return read_references(value);
    if (is_key_of(PlanSection::plan, name_))
      return merge(name_, value, name_ == "parameters" ? 2 : 1);
    for (const auto& [section, table] : keyword_sections)
      if (is_key_of(section, name_)) return set(std::string(table) + '.' + name_, value);
    if (is_key_of(PlanSection::parameter, name_)) return read_setting(value);
    refuse(keyword.name);
  }

  // What a keyword replaces goes first, so that two which clash are both there to be refused.
  Overrides finish() && {
    std::ranges::move(changes_, std::back_inserter(removals_));
    std::ranges::move(assignments_, std::back_inserter(removals_));
    return std::move(removals_);
  }

 private:
  void mark(Node& node) const {
    node.place = place_;
    node.from_flag = true;
    for (Node& child : node.children) mark(child);
  }

  void set(std::string key, Node value) {
    mark(value);
    changes_.push_back({std::move(key), std::move(value), place_});
  }

  // The plan keeps those keys of a table, so many deep, that the value lacks.
  void merge(const std::string& key, const Node& value, int depth) {
    const bool only_lists = depth == 1 && name_ == "parameters" && value.children.empty();
    if (depth == 0 || value.kind != Node::Kind::table || only_lists) return set(key, value);
    for (const Node& entry : value.children) merge(quoted_key(key, entry.key), entry, depth - 1);
  }

  std::vector<std::string> texts_in(const Node& value) const {
    std::vector<std::string> texts;
    for (const Node& item :
         value.kind == Node::Kind::list ? std::span(value.children) : std::span(&value, 1)) {
      if (item.kind != Node::Kind::text) throw Error(place_, "expected a table, or text");
      texts.push_back(item.text);
    }
    return texts;
  }

  void read_flag(const KeyFlag& flag, const Node& value) {
    for (const std::string_view key : flag.replaces)
      if (!key.empty()) removals_.push_back(Override::removal(std::string(key)));
    if (flag.takes != KeyFlag::one_text && value.kind == Node::Kind::text) {
      const std::vector<std::string> items = comma_list(value.text);
      if (flag.takes == KeyFlag::always_list || items.size() > 1)
        return changes_.push_back(Override::list(std::string(flag.key), items, place_));
    }
    set(std::string(flag.key), value);
  }

  void read_assignments(const Node& value) {
    if (value.kind != Node::Kind::table) {
      for (const std::string& typed : texts_in(value))
        assignments_.push_back(Override::assignment(typed));
      return;
    }
    for (Node entry : value.children) {
      mark(entry);
      assignments_.push_back({entry.key, std::move(entry), place_});
    }
  }

  void read_computed(const Node& value) {
    if (value.kind == Node::Kind::table) return merge("data.compute", value, 1);
    for (const std::string& typed : texts_in(value)) {
      const std::size_t equals = typed.find('=');
      const std::string_view name = without_spaces(std::string_view(typed).substr(0, equals));
      if (equals == std::string::npos || name.empty() || typed[equals + 1] == '=' ||
          name.find_first_of("<>!\"") != std::string::npos)
        throw Error(place_, "expected NAME=TEXT", example("'old=age >= 70'"));
      set(quoted_key("data.compute", name), text_value(typed.substr(equals + 1)));
    }
  }

  void read_references(const Node& value) {
    for (const std::string& typed : texts_in(value)) {
      const std::size_t open = typed.find('[');
      if (open == 0 || open == std::string::npos || !typed.ends_with(']'))
        throw Error(place_, "expected a parameter with its level", example("'t[placebo]'"));
      set(quoted_key("parameters", typed.substr(0, open)) + ".reference",
          text_value(typed.substr(open + 1, typed.size() - open - 2)));
    }
  }

  void read_setting(const Node& value) {
    if (value.kind != Node::Kind::table)
      throw Error(place_, "expected a value under the name of each parameter that has one");
    for (const Node& entry : value.children)
      set(quoted_key("parameters", entry.key) + '.' + name_, entry);
  }

  std::string example(std::string_view value) const {
    return fmt::format("For example, {}{}", place_.starts_with("--") ? place_ + ' ' : "", value);
  }

  [[noreturn]] void refuse(const std::string& typed) const {
    std::string_view words;
    for (const auto section : {PlanSection::data, PlanSection::model, PlanSection::parameter})
      if (words.empty()) words = translation_of(name_, section);
    throw Error("", fmt::format("unknown argument '{}'", typed),
                words.empty() ? suggestion(name_, keyword_names()) : std::string(words));
  }

  std::string name_, place_;
  Overrides removals_, changes_, assignments_;
};

}  // namespace

Node text_value(std::string text) { return {.kind = Node::Kind::text, .text = std::move(text)}; }

Node number_value(double number) {
  return {.kind = Node::Kind::real, .text = fmt::format("{}", number), .real = number};
}

Node integer_value(std::int64_t number) {
  return {.kind = Node::Kind::integer,
          .text = std::to_string(number),
          .real = static_cast<double>(number),
          .integer = number};
}

Node truth_value(bool truth) {
  return {.kind = Node::Kind::boolean, .text = truth ? "true" : "false"};
}

Node list_value(std::vector<Node> items) {
  return {.kind = Node::Kind::list, .children = std::move(items)};
}

Node table_value(std::vector<std::pair<std::string, Node>> entries) {
  Node table;
  table.children.reserve(entries.size());
  for (auto& entry : entries)
    table.children.emplace_back(std::move(entry.second)).key = std::move(entry.first);
  return table;
}

std::vector<std::string> comma_list(std::string_view text) {
  const std::size_t last_closing = text.rfind(')') + 1;
  std::vector<std::string> items;
  std::size_t first = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth = std::max(0, depth + int{text[i] == '('} - int{text[i] == ')'});
    if (text[i] != ',' || (depth > 0 && i < last_closing)) continue;
    items.emplace_back(without_spaces(text.substr(first, i - first)));
    first = i + 1;
  }
  items.emplace_back(without_spaces(text.substr(first)));
  return items;
}

std::vector<std::string> keyword_names() {
  std::vector<std::string> names{"constraint", "set"};
  for (const auto& entry : keyword_sections)
    std::ranges::copy(keys_of(entry.first), std::back_inserter(names));
  for (const PlanSection section : {PlanSection::plan, PlanSection::parameter})
    std::ranges::copy(keys_of(section), std::back_inserter(names));
  sort_distinct(names);
  return names;
}

Overrides overrides_of(std::span<const Keyword> keywords) {
  KeywordReader reader;
  for (const Keyword& keyword : keywords) reader.read(keyword);
  return std::move(reader).finish();
}

}  // namespace nestim
