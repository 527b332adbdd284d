// Results as text, frames and pictures.
#include <charconv>

#include "library/samples.hpp"

namespace nestim::test {
namespace {

// Of RFC 4180, by rows.
std::vector<std::string> cells_in(std::string_view csv) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < csv.size(); ++i) {
    if (csv[i] == '"') {
      is_quoted = !is_quoted;
      if (is_quoted && i > 0 && csv[i - 1] == '"') cells.back() += '"';
    } else if (!is_quoted && (csv[i] == ',' || csv[i] == '\n')) {
      cells.emplace_back();
    } else {
      cells.back() += csv[i];
    }
  }
  cells.pop_back();
  return cells;
}

bool spells(const std::string& cell, const FrameColumn& column, std::size_t row) {
  if (column.kind == FrameColumn::Kind::text) {
    const std::uint32_t code = column.texts.codes.at(row);
    return cell.empty() ? code == Factor::missing : cell == column.texts.levels.at(code);
  }
  const double number = column.numbers.at(row);
  if (cell.empty()) return std::isnan(number);
  if (column.kind == FrameColumn::Kind::truth) return cell == (number == 1 ? "true" : "false");
  double read = 0;
  std::from_chars(cell.data(), cell.data() + cell.size(), read);
  return read == number;
}

void check_frame(const Frame& frame, const std::string& csv) {
  const std::vector<std::string> cells = cells_in(csv);
  const std::size_t width = frame.columns.size();
  REQUIRE(frame.rows > 0);
  REQUIRE(cells.size() == (frame.rows + 1) * width);
  for (std::size_t i = 0; i < width; ++i) {
    CAPTURE(cells[i]);
    CHECK(frame.columns[i].name == cells[i]);
    for (std::size_t row = 0; row < frame.rows; ++row)
      CHECK(spells(cells[(row + 1) * width + i], frame.columns[i], row));
  }
}

const FrameColumn& column_in(const Frame& frame, std::string_view name) {
  return frame.columns.at(std::ranges::find(frame.columns, name, &FrameColumn::name) -
                          frame.columns.begin());
}

TEST_CASE("each frame holds what its CSV does") {
  const Data data = data_of(lots());
  for (const char* more : {"data.by = 'lot'\ninference.tests.t = 'b = 3'\nstrategy.starts = 2",
                           "model.constraints = 'b <= 2'", "parameters.a.random = 'lot'"}) {
    const Analysis analysis(formula_plan("y ~ a + b*x", more), data);
    const Fits& fits = analysis.fits();
    check_frame(frame_of(fits), text_of(fits, Format::csv));
    for (const std::vector<Bands>& bands :
         {analysis.fitted(), analysis.bands(), analysis.predict(data)})
      check_frame(frame_of(fits, bands), text_of(fits, bands));
    CHECK(column_in(summary_frame(fits), "loglik").numbers.back() == fits.fits.back().loglik);
    CHECK(column_in(frame_of(fits), "dropped").kind == FrameColumn::Kind::whole);
    if (fits.by.empty()) continue;
    CHECK(column_in(tests_frame(fits), "p").numbers.at(2) == fits.fits[2].tests.at(0).p);
    CHECK(column_in(optima_frame(fits), "estimate").numbers.at(1) ==
          fits.fits[0].optima.at(0).estimates[1]);
  }

  Frame estimates;
  const Simulation simulation = simulate(parse_plan(R"(
    model.distribution = "weibull"
    simulate = { truth = { scale = 1, shape = [1, 2] }, n = 20, replications = 10 })"),
                                         {}, {.replication = EstimatesCsv(sink_into(estimates))});
  check_frame(frame_of(simulation), text_of(simulation, Format::csv));
  CHECK(column_in(estimates, "estimate").numbers.size() == 40);
  CHECK_FALSE(pictures_of(simulation).empty());

  const Comparison comparison =
      compare({formula_plan("y ~ a*x^b")}, {data}, {.minimizers = {"newton", "auto"}}, {});
  check_frame(frame_of(comparison), text_of(comparison, Format::csv));
  CHECK(column_in(ranking_frame(comparison), "solved").numbers == Numbers{1, 1});
  CHECK_FALSE(pictures_of(comparison).empty());
}

TEST_CASE("a label is as it was in a frame, and no markup in a notebook") {
  const std::string label = "=<script>x</script>";
  const Fits fits =
      fit(parse_plan("model.distribution = 'normal'\ndata.by = 'g'"),
          Table().add("y", Numbers{1, 2, 4}).add("g", labels_from({label, label, label})));
  CHECK(column_in(frame_of(fits), "g").texts.levels == std::vector{label});
  const std::string html = text_of(fits, Format::html);
  CHECK(holds(html, "<table>"));
  CHECK(holds(html, "=&#60;script&#62;x"));
  CHECK_FALSE(holds(html, "<script"));
}

void check_panel(const PicturePanel& panel) {
  for (const PictureAxis* axis : {&panel.x, &panel.y}) {
    CHECK(axis->lower < axis->upper);
    CHECK(axis->ticks.size() == axis->labels.size());
    CHECK(std::ranges::all_of(
        axis->ticks, [&](double tick) { return tick >= axis->lower && tick <= axis->upper; }));
  }
  for (const Layer& layer : panel.layers) {
    CHECK(layer.x.size() == layer.y.size());
    CHECK((layer.sizes.empty() || layer.sizes.size() == layer.x.size()));
    CHECK(std::ranges::none_of(layer.y, [](double y) { return std::isinf(y); }));
  }
  CHECK(panel.map.heights.size() == panel.map.x.size() * panel.map.y.size());
}

TEST_CASE("pictures hold the data and the curve in their own units") {
  const Table table = lots();
  const Line line(column_of(table, "x"), column_of(table, "y"));
  const Analysis analysis(formula_plan("y ~ a + b*x"), data_of(table));
  const std::vector<Picture> pictures = pictures_of(analysis.fits(), analysis.diagnostics());
  REQUIRE(pictures.at(0).kind == "curve");
  const std::vector<Layer>& layers = pictures[0].panels.at(0).layers;
  const auto first = [&](Layer::Kind kind) -> const Layer& {
    return layers.at(std::ranges::find(layers, kind, &Layer::kind) - layers.begin());
  };
  CHECK(std::ranges::is_permutation(first(Layer::Kind::points).y, table.numbers("y")));
  const Layer& curve = first(Layer::Kind::line);
  for (std::size_t i = 0; i < curve.x.size(); ++i) CHECK(curve.y[i] == near(line.at(curve.x[i])));

  const Analysis lives(
      parse_plan("model.distribution = 'weibull'\ndata = { response = 'y', event = 'x < 5' }"),
      data_of(table));
  for (const std::vector<Picture>& all : {pictures, pictures_of(lives.fits(), lives.diagnostics())})
    for (const Picture& picture : all)
      for (const PicturePanel& panel : picture.panels) check_panel(panel);
}

}  // namespace
}  // namespace nestim::test
