#include <algorithm>

#include <nestim/report/bands_csv.hpp>
#include <nestim/report/comparison.hpp>
#include <nestim/report/fits.hpp>
#include <nestim/report/fits_figures.hpp>
#include <nestim/report/results.hpp>
#include <nestim/report/simulation.hpp>

namespace nestim {
namespace {

std::string as_text(const std::function<void(const Sink&)>& write) {
  std::string text;
  write([&](std::string_view piece) { text += piece; });
  return text;
}

Frame as_frame(const std::function<void(const Sink&)>& write) {
  Frame frame;
  write(sink_into(frame));
  return frame;
}

bool are_at_rows(std::span<const Bands> bands) {
  return std::ranges::any_of(bands, [](const Bands& each) { return !each.observed.empty(); });
}

// Each row has a fit's group, model and strategy, and then `names`.
Frame frame_by_fit(const Fits& fits, std::vector<std::string_view> names,
                   const std::function<void(CsvWriter&)>& write_rows) {
  names.insert(names.begin(), {"model", "strategy"});
  return as_frame([&](const Sink& sink) {
    CsvWriter csv(sink);
    csv.header(fits.by, names);
    write_rows(csv);
  });
}

CsvWriter& begin_row(const Fit& fit, CsvWriter& csv) {
  for (const std::string& label : fit.group) csv.text(label);
  return csv.text(fit.model).text(fit.strategy);
}

}  // namespace

Sink sink_into(Frame& frame) {
  Sink sink([](std::string_view /*text*/) {});
  sink.frame = &frame;
  return sink;
}

std::string text_of(const Fits& fits, Format format) {
  return as_text([&](const Sink& sink) { write_fits(fits, format, sink); });
}

std::string text_of(const Simulation& simulation, Format format) {
  return as_text([&](const Sink& sink) { write_simulation(simulation, format, sink); });
}

std::string text_of(const Comparison& comparison, Format format) {
  return as_text([&](const Sink& sink) { write_comparison(comparison, format, sink); });
}

Frame frame_of(const Fits& fits) {
  return as_frame([&](const Sink& sink) { write_fits_csv(fits, sink); });
}

Frame frame_of(const Simulation& simulation) {
  return as_frame([&](const Sink& sink) { write_simulation(simulation, Format::csv, sink); });
}

Frame frame_of(const Comparison& comparison) {
  return as_frame([&](const Sink& sink) { write_comparison(comparison, Format::csv, sink); });
}

std::string text_of(const Fits& fits, std::span<const Bands> bands) {
  return as_text([&](const Sink& sink) { write_bands_csv(fits, bands, are_at_rows(bands), sink); });
}

Frame frame_of(const Fits& fits, std::span<const Bands> bands) {
  return as_frame(
      [&](const Sink& sink) { write_bands_csv(fits, bands, are_at_rows(bands), sink); });
}

Frame ranking_frame(const Comparison& comparison) {
  return as_frame([&](const Sink& sink) { write_ranking_csv(comparison, sink); });
}

Frame summary_frame(const Fits& fits) {
  std::vector<std::string_view> names{"status", "estimated", "residual_df"};
  for (const NamedNumber& figure : figures_of(Fit())) names.push_back(figure.name);
  for (const NamedNumber& figure : figures_of(Units())) names.push_back(figure.name);
  names.emplace_back("message");
  return frame_by_fit(fits, names, [&](CsvWriter& csv) {
    for (const Fit& fit : fits.fits) {
      begin_row(fit, csv).text(name_of(fit.status)).whole(fit.estimated).number(fit.residual_df);
      csv.figures(figures_of(fit, !fits.is_objective));
      csv.figures(figures_of(fit.units, !fits.is_objective)).text(fit.message).end_row();
    }
  });
}

Frame tests_frame(const Fits& fits) {
  const auto write_test = [](const TestResult& test, bool is_sum, CsvWriter& csv) {
    csv.text(test.name).text(name_of(test.kind)).number(test.statistic).number(test.df);
    csv.number(test.residual_df).number(test.p).whole(test.resamples).truth(is_sum);
    csv.text(test.message).end_row();
  };
  return frame_by_fit(
      fits,
      {"test", "kind", "statistic", "df", "residual_df", "p", "resamples", "overall", "message"},
      [&](CsvWriter& csv) {
        for (const Fit& fit : fits.fits)
          for (const TestResult& test : fit.tests) write_test(test, false, begin_row(fit, csv));
        for (const OverallTest& sum : fits.overall_tests) {
          const Fit all{std::vector<std::string>(fits.by.size()), sum.model, sum.strategy};
          write_test(sum.test, true, begin_row(all, csv));
        }
      });
}

Frame optima_frame(const Fits& fits) {
  return frame_by_fit(
      fits, {"optimum", "status", "objective", "starts", "term", "estimate"}, [&](CsvWriter& csv) {
        for (const Fit& fit : fits.fits)
          for (std::size_t number = 1; const LocalOptimum& optimum : optima_of(fit)) {
            for (std::size_t i = 0; i < optimum.estimates.size(); ++i) {
              begin_row(fit, csv).whole(number).text(name_of(optimum.status));
              csv.number(optimum.objective).whole(optimum.starts);
              csv.text(fit.parameters[i].name).number(optimum.estimates[i]).end_row();
            }
            ++number;
          }
      });
}

}  // namespace nestim
