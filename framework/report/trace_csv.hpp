#pragma once

#include <nestim/report/writers/csv_writer.hpp>
#include <nestim/result/trace.hpp>

namespace nestim {

// A row for each evaluation, written as it comes.
class TraceCsv final : public TraceSink {
 public:
  explicit TraceCsv(Sink sink) : csv_(std::move(sink)) {}

  void begin(std::span<const std::string> by, std::span<const std::string> parameters) override;
  void take(const TracedFit& fit, const TracedEvaluation& evaluation) override;

 private:
  CsvWriter csv_;
};

}  // namespace nestim
