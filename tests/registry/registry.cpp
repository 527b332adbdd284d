#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

#include <dlfcn.h>
#include <doctest/doctest.h>
#ifdef __ELF__
#include <elf.h>
#endif

#include <nestim/registry/registry.hpp>

#include "check_error.hpp"

using namespace nestim;
namespace fs = std::filesystem;

namespace {

const fs::path fixtures = FIXTURE_DIR;
const fs::path plain_file = fixtures / "distribution-plain.so";

Registry registry_of(const fs::path& directory) { return Registry({.directories = {directory}}); }

struct Scratch {
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "nestim-registry-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path = pattern;
  }
  ~Scratch() { fs::remove_all(path); }

  fs::path copy_plain(const std::string& file) const {
    fs::copy_file(plain_file, path / file);
    return path / file;
  }

  fs::path path;
};

struct Variable {
  Variable(const char* variable, const std::string& value) : name(variable) {
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { unsetenv(name); }
  const char* name;
};

bool is_mapped(const fs::path& file) {
  return dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

}  // namespace

TEST_CASE("a plugin in plain C computes") {
  const Distribution plain = registry_of(fixtures).distribution("plain");
  const double x = 3;
  const double scale = 2;
  const double* parameters = &scale;
  const nestim_block block{.rows = 1, .x = &x, .parameters = &parameters};
  std::array<double, std::size_t{3} * NESTIM_BLOCK_ROWS> columns{};
  REQUIRE(plain.rows(NESTIM_LOG_PDF, block, 2, columns.data()));
  CHECK(columns[0] == doctest::Approx(-std::log(2) - 1.5));
  CHECK(columns[NESTIM_BLOCK_ROWS] == 0.25);
}

TEST_CASE("names match in any case and come back in their own spelling") {
  const Registry registry = registry_of(fixtures);
  CHECK(registry.distribution("PLAIN").name == "plain");
  const Distribution shifted = registry.distribution("Shifted-Shiftable");
  CHECK(shifted.name == "shifted-shiftable");
  CHECK(&shifted.table() == registry.distribution("shiftable").table().shifted);
  const MinimizerPlugin minimizer = registry.minimizer("Throwing:ld_lbfgs");
  CHECK(minimizer.name == "throwing:LD_LBFGS");
  CHECK(minimizer.method_index == 1);
  CHECK(minimizer.method->needs == NESTIM_GRADIENT);
}

TEST_CASE("an unknown name gets the nearest valid one, past the broken plugins") {
  const Registry registry = registry_of(fixtures);
  CHECK_ERROR(registry.distribution("plian", "plan.toml:3"),
              "plan.toml:3: unknown distribution 'plian'\n  Did you mean 'plain'?");
  CHECK_ERROR(registry.distribution("shifted-shiftabel"), "'shifted-shiftable'?");
  CHECK_ERROR(registry.distribution("shifted-plain"), "no shifted form");
  CHECK_ERROR(registry.minimizer("throwing:LN_NELDERMAED"), "'throwing:LN_NELDERMEAD'?");
  CHECK_ERROR(registry.minimizer("nelder-mead"), "'throwing:LN_NELDERMEAD'");
  CHECK_ERROR(registry.minimizer("throwing"), "throwing:LD_LBFGS");
  CHECK_ERROR(registry.distribution(""), "unknown distribution ''");
  CHECK_ERROR(registry.curve("formula"), "unknown curve");
  CHECK_ERROR(registry.kernels("absent"), "kernels-absent.so is missing");
}

TEST_CASE("broken plugins are installed, but offer no names") {
  const Registry registry = registry_of(fixtures);
  const auto installed = registry.installed(NESTIM_KIND_DISTRIBUTION);
  const auto names = registry.names(NESTIM_KIND_DISTRIBUTION);
  CHECK(std::ranges::is_sorted(installed));
  CHECK(std::ranges::count(installed, "version") == 1);
  CHECK(std::ranges::count(names, "version") == 0);
  CHECK(std::ranges::count(names, "shifted-shiftable") == 1);
}

TEST_CASE("only what is named is loaded, once per process") {
  const Scratch scratch;
  const fs::path named = scratch.copy_plain("distribution-named.so");
  const fs::path other = scratch.copy_plain("distribution-other.so");
  std::array<const Library*, 4> loaded{};
  {
    std::vector<std::jthread> threads(loaded.size());
    for (std::size_t i = 0; i < loaded.size(); ++i) {
      threads[i] = std::jthread(
          [&, i] { loaded[i] = &registry_of(scratch.path).distribution("named").library(); });
    }
  }
  CHECK(std::ranges::count(loaded, loaded[0]) == loaded.size());
  CHECK(is_mapped(named));
  CHECK_FALSE(is_mapped(other));
}

TEST_CASE("the search path has an order, and nothing outside it is reached") {
  const Scratch first;
  const Scratch second;
  const fs::path in_first = first.copy_plain("distribution-twin.so");
  const fs::path in_second = second.copy_plain("distribution-twin.so");
  {
    const Variable path("NESTIM_PLUGIN_PATH", "/no/such/directory:" + second.path.string());
    CHECK(Registry().distribution("twin").library().path == in_second);
    CHECK(registry_of(first.path).distribution("twin").library().path == in_first);
  }
  {
    const Variable path("NESTIM_PLUGIN_PATH", "::");
    const fs::path before = fs::current_path();
    fs::current_path(first.path);
    CHECK_ERROR(Registry().distribution("twin"), "unknown distribution");
    fs::current_path(before);
  }
  fs::create_directory(first.path / "distribution-sub");
  first.copy_plain("distribution-sub/deep.so");
  first.copy_plain("distribution-a.b.so");
  for (const char* name : {"sub/deep", "sub/../distribution-twin", "a.b", "twin.so"})
    CHECK_ERROR(registry_of(first.path).distribution(name), "unknown distribution");
  CHECK_ERROR(registry_of(first.path / "absent"), "cannot read this plugin directory");
}

TEST_CASE("the highest CPU level that is allowed is loaded") {
  const Scratch scratch;
  for (const char* suffix : {".so", ".v3.so", ".v4.so"})
    scratch.copy_plain(std::string("distribution-levels") + suffix);
  scratch.copy_plain("distribution-portable.so");
  for (const CpuLevel tier : cpu_levels) {
    const Variable variable("NESTIM_CPU_LEVEL", std::string(name_of(tier)));
    if (tier > supported_cpu_level()) {
      CHECK_ERROR(Registry(), "NESTIM_CPU_LEVEL: this CPU cannot run");
      continue;
    }
    CHECK(registry_of(scratch.path).distribution("levels").library().level == tier);
    CHECK(registry_of(scratch.path).distribution("portable").library().level == CpuLevel::baseline);
  }
  CHECK(registry_of(scratch.path).distribution("levels").library().level == supported_cpu_level());
  const Variable variable("NESTIM_CPU_LEVEL", "avx");
  CHECK_ERROR(Registry(), "Use baseline, v3 or v4.");
}

TEST_CASE("a plugin with a wrong descriptor is refused") {
  const Registry registry = registry_of(fixtures);
  CHECK_ERROR(registry.distribution("unresolved"), "function_that_nothing_defines");
  CHECK_ERROR(registry.distribution("no-entry"), "does not export nestim_entry");
  CHECK_ERROR(registry.distribution("version"), "built for ABI version 1");
  CHECK_ERROR(registry.distribution("version"), "Rebuild it");
  CHECK_ERROR(registry.distribution("kind"), "its kind is 'curve'");
  CHECK_ERROR(registry.distribution("small-entry"), "nestim_plugin has size 8");
  CHECK_ERROR(registry.distribution("small-family"), "nestim_distribution has size 8");
  CHECK_ERROR(registry.distribution("many"), "33 parameters");
  CHECK_ERROR(registry.distribution("no-rows"), "lacks 'rows'");
}

TEST_CASE("a file that is no whole library for this machine is refused") {
  const Scratch scratch;
  std::ofstream(scratch.path / "distribution-empty.so").flush();
  std::ofstream(scratch.path / "distribution-text.so") << "not a library\n";
  fs::create_symlink("nowhere", scratch.path / "distribution-dangling.so");
  fs::create_directory(scratch.path / "distribution-folder.so");
#ifdef __ELF__
  std::fstream(scratch.copy_plain("distribution-foreign.so"))
      .seekp(offsetof(Elf64_Ehdr, e_machine))
      .put(EM_SPARCV9);
  CHECK_ERROR(registry_of(scratch.path).distribution("foreign"), "another architecture");
#endif
  const fs::path cut = scratch.copy_plain("distribution-cut.so");

  const Registry registry = registry_of(scratch.path);
  CHECK_ERROR(registry.distribution("empty"), "is empty");
  CHECK_ERROR(registry.distribution("text"), "not a shared library");
  CHECK_ERROR(registry.distribution("dangling"), "cannot be read");
  CHECK_ERROR(registry.distribution("folder"), "cannot be read");
  for (auto size = fs::file_size(cut) - 1; size > 0; size -= 1 + size / 500) {
    fs::resize_file(cut, size);
    CHECK_ERROR(registry.distribution("cut"), "truncated");
  }
}

TEST_CASE("a plugin that throws gives a message") {
  const Registry registry = registry_of(fixtures);
  const MinimizerPlugin throwing = registry.minimizer("throwing:LD_LBFGS");
  void* instance = nullptr;
  CHECK_ERROR(throwing.library->checked(throwing->create(0, 1, nullptr, &instance)),
              "the minimizer plugin 'throwing' failed: out of ideas");
}
