#include <array>

#include <nestim/model/problem/sample.hpp>

namespace nestim {
namespace {

template <class Value>
std::span<const Value> gather(std::span<const Value> column, std::span<const std::uint32_t> rows,
                              std::vector<Value>& storage) {
  if (column.empty()) return {};
  storage.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) storage[i] = column[rows[i]];
  return storage;
}

}  // namespace

void Sample::copy_covariates(std::size_t row, Covariates& covariates) const {
  covariates.predictors.clear();
  covariates.inputs.clear();
  for (const auto column : predictors) covariates.predictors.push_back(column[row]);
  for (const auto column : inputs) covariates.inputs.push_back(column[row]);
  if (!sigma.empty()) covariates.sigma = sigma[row];
}

const Sample& gather_rows(const Sample& whole, std::span<const std::uint32_t> rows,
                          SampleStorage& storage) {
  Sample& sample = storage.sample = whole;
  sample.rows = rows;
  const std::array singles{&sample.response, &sample.upper,        &sample.counts,
                           &sample.sigma,    &sample.window_lower, &sample.window_upper};
  storage.numbers.resize(singles.size() + sample.predictors.size() +
                         sample.predictor_sigmas.size() + sample.inputs.size());
  storage.codes.resize(sample.factors.size());
  auto numbers = storage.numbers.begin();
  for (auto* column : singles) *column = gather(*column, sample.rows, *numbers++);
  for (auto* list : {&sample.predictors, &sample.predictor_sigmas, &sample.inputs})
    for (auto& column : *list) column = gather(column, sample.rows, *numbers++);
  auto codes = storage.codes.begin();
  for (Labels& labels : sample.factors) labels.codes = gather(labels.codes, sample.rows, *codes++);
  return sample;
}

}  // namespace nestim
