// What R calls.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include <nestim/nestim.hpp>

#include "columns.hpp"
#include "request.hpp"
#include "results.hpp"
#include "spelling.hpp"

namespace nestim::r {
namespace {

std::string text_from(SEXP string) { return texts_from(string).at(0); }

Format format_named(std::string_view name) {
  if (name == "html") return Format::html;
  return static_cast<Format>(std::ranges::find(format_names, name) - format_names.begin());
}

// Rows that are kept as a data frame, as the text of a CSV file, or not at all.
class Rows {
 public:
  explicit Rows(SEXP manner) : manner_(text_from(manner)) {}

  bool are_wanted() const { return manner_ != "none"; }
  Sink sink() {
    if (manner_ == "frame") return sink_into(frame_);
    return [this](std::string_view piece) { text_ += piece; };
  }
  Value value() && { return manner_ == "frame" ? Value(std::move(frame_)) : std::move(text_); }

 private:
  std::string manner_, text_;
  Frame frame_;
};

Value spell(SEXP expression, SEXP argument, SEXP is_condition, SEXP pi_is_name) {
  return spelt(expression, {"argument '" + text_from(argument) + "'", is_true(is_condition),
                            is_true(pi_is_name)});
}

Plan plan_in(SEXP request) { return plan_from(member(request, "plan"), overrides_from(request)); }

Value toml(SEXP request) { return to_toml(plan_in(request)); }

// The analysis is not kept, since R's collector would not know of its memory.
Value fit(SEXP request, SEXP explains, SEXP traces, SEXP progress) {
  Rows rows(traces);
  std::optional<TraceCsv> trace;
  if (rows.are_wanted()) trace.emplace(rows.sink());
  const Analysis analysis(plan_in(request), data_from(member(request, "data")),
                          resources_from(request, progress),
                          {.explains = is_true(explains), .trace = trace ? &*trace : nullptr});
  Value value = value_of(analysis.fits());
  value.add("saved", Value::bytes(analysis.saved()));
  // A plan's file may change or move, and the working directory too.
  if (!Rf_isNull(member(request, "plan"))) value.add("toml", to_toml(analysis.plan()));
  if (trace) value.add("trace", std::move(rows).value());
  return value;
}

// What a method has restored from a result, for the methods after it. It is lost by saveRDS().
struct Restored {
  Restored(SEXP request, std::string_view saved)
      : data(member(request, "data")),
        analysis(Analysis::restored(plan_in(request), data_from(data.get()), saved,
                                    resources_from(request))) {}

  Kept data;
  Analysis analysis;
};

void release(SEXP handle) {
  delete static_cast<Restored*>(R_ExternalPtrAddr(handle));
  R_ClearExternalPtr(handle);
}

SEXP new_handle() { return R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue); }

std::string_view saved_in(SEXP object) {
  SEXP saved = member(object, "saved");
  if (TYPEOF(member(object, "handle")) != EXTPTRSXP || TYPEOF(saved) != RAWSXP)
    throw Error("", "this is not a whole result of nestim()", "Fit the model again.");
  return {reinterpret_cast<const char*>(RAW(saved)), static_cast<std::size_t>(Rf_xlength(saved))};
}

const Analysis& analysis_of(SEXP object) {
  const std::string_view saved = saved_in(object);
  SEXP handle = member(object, "handle");
  if (!R_ExternalPtrAddr(handle)) {
    auto restored = std::make_unique<Restored>(member(object, "request"), saved);
    guarded([&] {
      R_RegisterCFinalizerEx(handle, release, TRUE);
      return R_NilValue;
    });
    R_SetExternalPtrAddr(handle, restored.release());
  }
  return static_cast<Restored*>(R_ExternalPtrAddr(handle))->analysis;
}

// Without the data or the plugins, unless another version saved them.
Fits fits_of(SEXP object) {
  const std::string_view saved = saved_in(object);
  if (auto fits = Analysis::fits_in(plan_in(member(object, "request")), saved))
    return std::move(*fits);
  return analysis_of(object).fits();
}

Value text(SEXP object, SEXP format) {
  return text_of(fits_of(object), format_named(text_from(format)));
}

Value frame(SEXP object, SEXP what) {
  const Fits fits = fits_of(object);
  const std::string name = text_from(what);
  if (name == "fits") return summary_frame(fits);
  if (name == "tests") return tests_frame(fits);
  return name == "optima" ? optima_frame(fits) : frame_of(fits);
}

Value bands(SEXP object, SEXP at_rows, SEXP as_text) {
  const Analysis& analysis = analysis_of(object);
  const std::vector<Bands> all =
      is_true(at_rows) ? analysis.fitted({}, watcher_for()) : analysis.bands({}, watcher_for());
  if (is_true(as_text)) return text_of(analysis.fits(), all);
  return frame_of(analysis.fits(), all);
}

Value covariances(SEXP object) { return covariances_of(fits_of(object)); }

Value predict(SEXP object, SEXP data, SEXP wanted) {
  BandSettings settings{.level = number_from(member(wanted, "level")),
                        .is_population = is_true(member(wanted, "population"))};
  const std::string type = text_from(member(wanted, "type"));
  if (type == "mean") settings.of = BandSettings::Of::mean;
  if (type == "quantile") settings.of = BandSettings::Of::quantile;
  settings.probability = number_from(member(wanted, "p"));
  const Analysis& analysis = analysis_of(object);
  return value_of(Rf_isNull(data)
                      ? analysis.fitted(settings, watcher_for())
                      : analysis.predict(data_from(data, "newdata"), settings, watcher_for()));
}

// Each fit of one against the same group's fit of the other.
Value tests_between(SEXP first, SEXP second) {
  const Analysis& one = analysis_of(first);
  const Analysis& other = analysis_of(second);
  std::vector<TestResult> tests;
  tests.reserve(one.fits().fits.size());
  for (std::size_t i = 0; i < one.fits().fits.size(); ++i)
    tests.push_back(one.test_against(other, i, i));
  return value_of(tests);
}

Value pictures(SEXP object) {
  const Analysis& analysis = analysis_of(object);
  return value_of(pictures_of(analysis.fits(), analysis.diagnostics(watcher_for())));
}

// Everything at once, as it is small beside the work.
Value study_value(const auto& study, SEXP formats) {
  Value texts = Value::list();
  for (const std::string& name : texts_from(formats))
    texts.add(name, text_of(study, format_named(name)));
  Value value = Value::list();
  value.add("frame", frame_of(study))
      .add("texts", std::move(texts))
      .add("pictures", value_of(pictures_of(study)))
      .add("notes", Value::texts(study.notes));
  return value;
}

Value simulate(SEXP request, SEXP formats, SEXP estimates, SEXP progress) {
  Rows rows(estimates);
  SimulationWatcher watcher;
  if (rows.are_wanted()) watcher.replication = EstimatesCsv(rows.sink());
  Value value = study_value(nestim::simulate(plan_in(request), data_from(member(request, "data")),
                                             resources_from(request, progress), watcher),
                            formats);
  if (rows.are_wanted()) value.add("estimates", std::move(rows).value());
  return value;
}

Value compare(SEXP request, SEXP formats, SEXP wanted, SEXP progress) {
  const Overrides overrides = overrides_from(request);
  std::vector<Plan> plans;
  SEXP given = member(wanted, "plans");
  for (R_xlen_t i = 0; i < Rf_xlength(given); ++i)
    plans.push_back(plan_from(VECTOR_ELT(given, i), overrides));
  for (const SuiteProblem& problem :
       suite_problems(texts_from(member(wanted, "suite")), texts_from(member(wanted, "problems"))))
    plans.push_back(problem.plan(overrides));
  const auto number = [&](std::string_view name) { return number_from(member(wanted, name)); };
  const CompareSettings settings{.minimizers = texts_from(member(wanted, "minimizers")),
                                 .starts = static_cast<std::size_t>(number("starts")),
                                 .spread = number("spread") / 100,
                                 .budget = static_cast<std::uint64_t>(number("budget")),
                                 .raw = is_true(member(wanted, "raw"))};
  const Comparison comparison = nestim::compare(plans, {data_from(member(request, "data"))},
                                                settings, resources_from(request, progress));
  Value value = study_value(comparison, formats);
  value.add("ranking", ranking_frame(comparison));
  return value;
}

Value failure_of(const Error& error) {
  Value value = Value::list();
  value.add("place", error.place()).add("cause", error.cause()).add("remedy", error.remedy());
  value.set_class("nestim_failure");
  return value;
}

// A failure is returned, for R to signal. Only R's own jumps are resumed here, where no C++ object
// is left.
template <auto function, class... Arguments>
SEXP entry(Arguments... arguments) {
  SEXP token = R_NilValue;
  try {
    try {
      return function(arguments...).to_r();
    } catch (const Error& error) {
      return failure_of(error).to_r();
    } catch (const std::bad_alloc&) {
      return failure_of(Error("", "memory ran out", "Use fewer rows, groups or threads.")).to_r();
    } catch (const std::exception& error) {
      return failure_of(Error("", error.what())).to_r();
    }
  } catch (const Jump& jump) {
    token = jump.token;
  }
  R_ContinueUnwind(token);
}

// R knows the true type from the count of arguments.
template <class... Arguments>
R_CallMethodDef method(const char* name, SEXP (*function)(Arguments...)) {
  return {name, reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function)),
          sizeof...(Arguments)};
}

}  // namespace
}  // namespace nestim::r

extern "C" attribute_visible void R_init_nestim(DllInfo* library) {
  using namespace nestim::r;
  static const std::array methods{method("spell", entry<spell, SEXP, SEXP, SEXP, SEXP>),
                                  method("toml", entry<toml, SEXP>),
                                  method("fit", entry<fit, SEXP, SEXP, SEXP, SEXP>),
                                  method("new_handle", new_handle),
                                  method("text", entry<text, SEXP, SEXP>),
                                  method("frame", entry<frame, SEXP, SEXP>),
                                  method("bands", entry<bands, SEXP, SEXP, SEXP>),
                                  method("covariances", entry<covariances, SEXP>),
                                  method("predict", entry<predict, SEXP, SEXP, SEXP>),
                                  method("tests_between", entry<tests_between, SEXP, SEXP>),
                                  method("pictures", entry<pictures, SEXP>),
                                  method("simulate", entry<simulate, SEXP, SEXP, SEXP, SEXP>),
                                  method("compare", entry<compare, SEXP, SEXP, SEXP, SEXP>),
                                  R_CallMethodDef{}};
  R_registerRoutines(library, nullptr, methods.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  prepare_guard();
}
