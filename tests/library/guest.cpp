// The library in another's process. imports.cmake holds it to the functions that it may call.
#include <clocale>
#include <csignal>
#include <cstdio>
#include <locale>

#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "library/samples.hpp"

namespace nestim::test {
namespace {

std::string many_answers() {
  const Plan plan = formula_plan("Y ~ a*x^b + 0.5", R"(
    model.distribution = ["NORMAL", "LOGISTIC"]
    data = { by = "lot", where = "x > 1.25" }
    inference = { level = 0.925, derived = { "größe" = "a*1000.5" } })");
  const Analysis analysis(plan, data_of(lots()), {.threads = 2});
  std::string text = to_toml(plan) + text_of(analysis.fits(), analysis.fitted());
  for (const Format format :
       {Format::table, Format::json, Format::csv, Format::markdown, Format::latex, Format::html})
    text += text_of(analysis.fits(), format);
  return text;
}

TEST_CASE("it prints nothing, and leaves signals, the mask of files and the locale alone") {
  const auto state = [] {
    std::vector<void (*)(int)> handlers;
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      handlers.push_back(action.sa_handler);
    }
    const mode_t mask = umask(0);
    umask(mask);
    return std::tuple(handlers, mask, std::string(std::setlocale(LC_ALL, nullptr)));
  };
  const auto before = state();
  std::FILE* const heard = std::tmpfile();
  std::fflush(nullptr);
  const std::array streams{dup(1), dup(2)};
  for (const int stream : {1, 2}) dup2(fileno(heard), stream);

  many_answers();
  // Its domain has an end, at which other libraries' minimizers like to complain.
  const Plan edge = parse_plan(
      "model.minimize = 'sqrt(u - 1) + v^2'\nparameters = { u = { start = 2, lower = 0, upper = 3 "
      "}, v = { start = 1, lower = -2, upper = 2 } }");
  const std::size_t runs = compare({edge}, {.minimizers = {"all"}, .budget = 50}).runs.size();

  std::fflush(nullptr);
  for (int stream = 1; const int kept : streams) {
    dup2(kept, stream++);
    close(kept);
  }
  CHECK(runs > 10);
  CHECK(lseek(fileno(heard), 0, SEEK_END) == 0);
  CHECK((state() == before));
  std::fclose(heard);
}

TEST_CASE("its answers are the same in any locale") {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::string usual = many_answers();
  const std::locale kept = std::locale::global({std::locale::classic(), new Commas});
  // Those that are installed. Turkish has a decimal comma, and another lower case for I.
  for (const char* name : {"C.UTF-8", "de_DE.UTF-8", "tr_TR.ISO-8859-9"}) {
    std::setlocale(LC_ALL, name);
    CHECK(many_answers() == usual);
  }
  std::locale::global(kept);
}

TEST_CASE("it works in the child of a process that has used its threads") {
  const std::string usual = many_answers();
  const pid_t child = fork();
  if (child == 0) {
    alarm(300);
    _exit(many_answers() == usual ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

std::string times(std::size_t count, std::string_view piece) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += piece;
  return text;
}

// The cause of its error, or else the first fit's status.
std::string outcome_on_small_stack(const std::string& plan) {
  std::string outcome;
  std::function<void()> work = [&] {
    try {
      const Plan read = parse_plan(plan + "\ninference.intervals = 'none'");
      const Analysis analysis(read, read.model.is_objective() ? Data() : data_of(lots(30)),
                              {.threads = 1});
      text_of(analysis.fits());
      outcome = name_of(analysis.fits().fits.at(0).status);
    } catch (const Error& error) {
      outcome = error.cause();
    }
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::size_t{2} << 20U);
  pthread_t thread;
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return outcome;
}

TEST_CASE("plans at and past the limits need no more than 2 MiB of stack") {
  const std::string key = times(15, "a.") + "a";
  for (const std::string& plan :
       {times(9000, "a.") + "a = 1", "[" + times(9000, "a.") + "a]", times(9000, "'#,'.") + "a = 1",
        R"(b = """\""""")"
        "\n" +
            times(9000, R"("=\"" . )") + "a = 1",
        "a = " + times(9000, "["), times(250, key + " = {") + times(250, "}"),
        "[" + key + "]\n" + times(15, key + " = {") + times(15, "}")})
    CHECK(holds(outcome_on_small_stack(plan), "at most 16 deep"));

  const std::string line = "model.formula = 'y ~ a + b*x'\n";
  const std::string sum = times(9990, "+x");
  const std::vector<std::string> plans{
      "model.formula = 'y ~ a + " + times(98, "abs(") + "b*x" + times(98, ")") + "'",
      "model.formula = 'y ~ a + b*x" + times(98, "^1") + "'",
      "model.formula = 'y ~ a + b*(x" + sum + ")'",
      "model.formula = 'y ~ a + b*x" + times(9990, "*1") + "'",
      "model.formula = 'y ~ a" + times(4990, "+b*x") + "'",
      "model.minimize = '(x - 1)^2" + sum + "'",
      line + "data.where = 'x" + sum + " > 0'",
      line + "data.where = 'x > 0" + times(2800, " or x>0") + "'",
      line + "inference.derived.d = 'a" + times(9990, "+b") + "'",
      line + "model.constraints = 'a" + times(9990, "+b") + " >= 0'",
      "model.formula = 'y ~ a + b*z'\ndata.compute.z = 'x" + sum + "'",
  };
  for (const std::string& plan : plans) {
    CAPTURE(plan.substr(0, 70));
    CHECK(outcome_on_small_stack(plan) == "converged");
  }

  const auto nested = [](std::size_t depth) {
    return "data.response = 'y'\nmodel.distribution = '" + times(depth, "zero-inflated(") +
           "gamma" + times(depth, ")") + "'";
  };
  CHECK_FALSE(holds(outcome_on_small_stack(nested(8)), "nest at most"));
  CHECK(holds(outcome_on_small_stack(nested(9)), "nest at most 8 deep"));
}

}  // namespace
}  // namespace nestim::test
