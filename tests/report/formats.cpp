#include <bit>
#include <cmath>
#include <random>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <nestim/report/writers/csv_writer.hpp>

#include "report/made_up.hpp"

namespace nestim {
namespace {

using nlohmann::json;

TEST_CASE("JSON has whole counts, and null for what does not exist") {
  Fit fit = made_up_fit({"a\"\\\n\x7f速\xff"});
  fit.units = {.exact = 999'990, .right_censored = 10};
  fit.parameters[1].upper = infinity;
  fit.parameters[0].lower = not_a_number;
  fit.derived = {{"b10", 0.42}};
  const json all = json::parse(written(made_up_fits({"id"}, {fit}), Format::json));
  CHECK(all.at("format") == 1);
  const json& one = all.at("fits").at(0);
  CHECK(one.at("group").at("id") == "a\"\\\n\x7f速\uFFFD");
  CHECK(one.at("status") == "converged");
  CHECK(one.at("n").is_number_integer());
  CHECK(one.at("n") == 1'000'000);
  CHECK(one.at("units").at("right_censored") == 10);
  CHECK(one.at("parameters").at("shape").at("lower") == 1.6321);
  CHECK(one.at("parameters").at("shape").at("upper").is_null());
  CHECK(one.at("parameters").at("scale").at("lower").is_null());
  CHECK(one.at("parameters").at("scale").at("not_found") == "lower");
  CHECK_FALSE(one.at("parameters").at("shape").contains("not_found"));
  CHECK_FALSE(one.at("derived").at("b10").contains("not_found"));
  CHECK(one.at("derived").at("b10").at("std_error").is_null());
  CHECK(one.at("covariance").at(1).at(1) == 0.0366);
  for (const char* key : {"rss", "residual_sd", "orthogonal_error", "rank", "ks_distance"})
    CHECK(one.at(key).is_null());
}

TEST_CASE("any finite number reads back from JSON, across the pieces of a long report") {
  std::mt19937_64 random(1);
  Fits fits = made_up_fits({}, std::vector(500, made_up_fit()));
  for (Fit& fit : fits.fits) fit.objective = std::bit_cast<double>(random() & ~(1ULL << 52U));
  const json all = json::parse(written(fits, Format::json));
  for (std::size_t i = 0; i < fits.fits.size(); ++i)
    REQUIRE(all.at("fits").at(i).at("objective").get<double>() == fits.fits[i].objective);
}

TEST_CASE("CSV has a row for each term, and one for a fit that has none") {
  Fit fitted = made_up_fit({"1", "-2.5"});
  fitted.parameters = {{.name = "shape", .estimate = -2, .fixed = true}};
  fitted.derived = {{"b10", 0.42, 0.01, 0.4, not_a_number, false, true}};
  const Fit refused{{"2", "=1+1"}, "weibull", "default", Status::refused, "Too few, by far."};
  CHECK(written(made_up_fits({"Model", "group_model"}, {fitted, refused}), Format::csv) ==
        "group_group_Model,group_model,model,strategy,status,term,estimate,std_error,lower,upper,n,"
        "dropped,objective,loglik,aic,bic,evaluations,rss,residual_sd,orthogonal_error,rank,"
        "delta_aic,ks_distance,exact,rounded,right_censored,left_censored,interval_censored,term_"
        "kind,"
        "message,not_found\n"
        "1,-2.5,weibull,default,converged,shape,-2,,,,64,0,331.256,-331.256,666.512,670.83,7,,,,,,,"
        "64,0,0,0,0,fixed,,\n"
        "1,-2.5,weibull,default,converged,b10,0.42,0.01,0.4,,64,0,331.256,-331.256,666.512,"
        "670.83,7,,,,,,,64,0,0,0,0,derived,,upper\n"
        "2,'=1+1,weibull,default,refused,,,,,,0,0,,,,,0,,,,,,,0,0,0,0,0,,\"Too few, by far.\",\n");
}

TEST_CASE("a label that a spreadsheet would run stays text") {
  std::string row;
  CsvWriter csv([&](std::string_view piece) { row += piece; });
  for (const char* label : {"@a", " =a", "-1+1", "-inf", "-1e-3", "+4", "a;=b", "=\"a\"", "\t=a"})
    csv.text(label);
  csv.end_row();
  CHECK(row == "'@a,' =a,'-1+1,'-inf,-1e-3,+4,\"a;=b\",\"'=\"\"a\"\"\",\"'\t=a\"\n");
}

}  // namespace
}  // namespace nestim
