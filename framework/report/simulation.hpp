// The results of `simulate`, for people and for programs.
#pragma once

#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/report/writers/format.hpp>
#include <nestim/result/simulation.hpp>

namespace nestim {

void write_simulation(const Simulation& simulation, Format format, const Sink& sink);
void write_simulation_table(const Simulation& simulation, const Sink& sink);

// Every replication's estimates as CSV, written as they come.
class EstimatesCsv {
 public:
  explicit EstimatesCsv(Sink sink) : csv_(std::move(sink)) {}

  void operator()(const Simulation& simulation, const Replication& replication);

 private:
  CsvWriter csv_;
  bool has_header_ = false;
};

}  // namespace nestim
