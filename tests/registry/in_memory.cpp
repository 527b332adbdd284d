// Plugins without a file, which also lets each test describe its own.
#include <array>
#include <cstddef>
#include <deque>

#include <doctest/doctest.h>

#include <nestim/registry/registry.hpp>
#include <nestim/sdk/plugin.hpp>

#include "check_error.hpp"

using namespace nestim;

namespace {

nestim_status unit_density(void* /*context*/, std::uint32_t /*function*/, const nestim_block* block,
                           std::uint32_t /*order*/, double* columns) {
  std::fill_n(columns, block->rows, 0.0);
  return NESTIM_OK;
}

constexpr std::array<nestim_parameter, 2> two_parameters{
    {{"a", NESTIM_SHAPE, 0, 1}, {"b", NESTIM_SCALE, 0, infinity}}};

constexpr nestim_distribution minimal{.size = sizeof(nestim_distribution),
                                      .parameter_count = 2,
                                      .parameter_size = sizeof(nestim_parameter),
                                      .parameters = two_parameters.data(),
                                      .rows = unit_density};

// A registry keeps a plugin for as long as the process runs.
template <class Struct>
const Struct* kept(const Struct& value) {
  static std::deque<Struct> all;
  return &all.emplace_back(value);
}

nestim_plugin entry_of(const void* functions, std::uint32_t kind = NESTIM_KIND_DISTRIBUTION) {
  return {.abi_version = NESTIM_ABI_VERSION,
          .size = sizeof(nestim_plugin),
          .kind = kind,
          .name = "normal",
          .summary = "",
          .functions = functions};
}

Registry registry_with(const nestim_plugin& entry) { return Registry({.entries = {kept(entry)}}); }

Distribution changed(void (*change)(nestim_distribution&)) {
  nestim_distribution family = minimal;
  change(family);
  return registry_with(entry_of(kept(family))).distribution("normal");
}

}  // namespace

TEST_CASE("a plugin in memory comes before any file") {
  const Distribution found = registry_with(entry_of(&minimal)).distribution("Normal");
  CHECK(found.library().path.empty());
  CHECK(found.parameters()[1].name == std::string("b"));
  CHECK_ERROR(found.require_as_prior("plan.toml:4"), "plan.toml:4: 'normal' cannot be a prior");
  CHECK_ERROR(registry_with(entry_of(nullptr)), "the plugin in memory: it lacks 'functions'");
  CHECK_ERROR(registry_with(entry_of(&minimal, 77)), "its kind, 77, is unknown");
}

TEST_CASE("members beyond a struct's size are zero") {
  const Distribution older = changed([](nestim_distribution& family) {
    family.size = offsetof(nestim_distribution, sum);
    family.limit = "never read";
    family.data_count = 3;
  });
  CHECK(older.limit() == nullptr);

  nestim_plugin entry = entry_of(&minimal);
  entry.size = offsetof(nestim_plugin, flags);
  entry.flags = NESTIM_ONE_THREAD;
  CHECK(registry_with(entry).distribution("normal").library().entry->flags == 0);
}

TEST_CASE("members that the host does not know are passed over") {
  struct LongerParameter {
    nestim_parameter known;
    double added;
  };
  static constexpr std::array<LongerParameter, 2> longer{
      {{two_parameters[0], 7}, {two_parameters[1], 7}}};
  struct LongerFamily {
    nestim_distribution known = minimal;
    double added = 7;
  } family;
  family.known.size = sizeof(LongerFamily);
  family.known.parameter_size = sizeof(LongerParameter);
  family.known.parameters = &longer[0].known;
  const Distribution newer = registry_with(entry_of(kept(family))).distribution("normal");
  CHECK(newer.parameters()[1].name == std::string("b"));
  CHECK(newer.parameters()[1].upper == infinity);
}

TEST_CASE("what the framework cannot serve is refused, with the reason") {
  using Family = nestim_distribution;
  CHECK_ERROR(changed([](Family& family) { family.flags = 1024; }), "unknown flags 1024");
  nestim_plugin entry = entry_of(&minimal);
  entry.flags = NESTIM_ONE_THREAD;
  CHECK_ERROR(registry_with(entry), "one thread only\n  This version of nestim cannot serve");
}

TEST_CASE("a support that cannot be is refused") {
  using Family = nestim_distribution;
  static constexpr nestim_parameter shift{"shift", NESTIM_SHIFT, -infinity, infinity};
  CHECK_ERROR(changed([](Family& family) { family.ends[1].kind = 9; }), "unknown kind");
  CHECK_ERROR(changed([](Family& family) { family.ends[1].kind = NESTIM_END_FUNCTION; }),
              "lacks 'end_rows'");
  CHECK_ERROR(changed([](Family& family) {
                family.ends[0] = {.kind = NESTIM_END_PARAMETER, .parameter = 2};
              }),
              "a parameter that it does not have");
  CHECK_ERROR(changed([](Family& family) {
                family.parameters = &shift;
                family.parameter_count = 1;
              }),
              "the lower end of its support");
  CHECK_ERROR(changed([](Family& family) { family.parameter_size = 0; }), "'parameter_size'");
}

TEST_CASE("an instance is made from a program, and destroyed with its last copy") {
  struct Typed {
    std::vector<std::string> names;
    std::vector<nestim_parameter> parameters;
    nestim_distribution table = minimal;
  };
  static int alive = 0;
  const auto create = [](const nestim_recipe* recipe,
                         const nestim_distribution** instance) -> nestim_status {
    auto* typed = new Typed{{recipe->names, recipe->names + recipe->program->parameter_count}};
    ++alive;
    for (const std::string& name : typed->names)
      typed->parameters.push_back({name.c_str(), NESTIM_SHAPE, 0, 1});
    typed->table.parameter_count = recipe->program->parameter_count;
    typed->table.parameters = typed->parameters.data();
    typed->table.context = typed;
    typed->table.destroy = [](void* context) {
      delete static_cast<Typed*>(context);
      --alive;
    };
    *instance = &typed->table;
    return NESTIM_OK;
  };
  const Registry registry = registry_with(
      entry_of(kept(nestim_distribution{.size = sizeof(nestim_distribution), .create = create})));
  const auto make = [&](std::uint32_t count, const std::vector<std::string>& names) {
    const nestim_program program{.parameter_count = count};
    return registry.make_distribution("normal", {.program = &program, .names = names});
  };

  Distribution copy;
  {
    const Distribution made = make(3, {"k", "s", "t"});
    copy = made;
  }
  CHECK(alive == 1);
  CHECK(copy.parameters().back().name == std::string("t"));
  copy = {};
  CHECK(alive == 0);

  CHECK(make(32, std::vector<std::string>(32, "k")).parameters().size() == 32);
  CHECK_ERROR(make(33, std::vector<std::string>(33, "k")), "33 parameters");
  CHECK_ERROR(make(2, {"k"}), "needs 2 names");
  CHECK(alive == 0);
}
