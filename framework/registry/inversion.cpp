#include <algorithm>
#include <vector>

#include <nestim/registry/inversion.hpp>
#include <nestim/sdk/inversion.hpp>
#include <nestim/sdk/summary.hpp>

namespace nestim {
namespace {

template <bool is_positive>
class Inverter {
 public:
  explicit Inverter(const Distribution& distribution)
      : distribution_(distribution),
        parameters_(distribution.parameters().size()),
        columns_(column_count(parameters_.size(), 2) * block_rows) {}

  bool invert(const nestim_block& block, double* quantiles) {
    for (std::size_t row = 0; row < block.rows && is_feasible_; row += lanes) {
      select_rows(block, row);
      const Pack p = detail::load_row(block.x, row, block.rows);
      const Pack middle = centre();
      store(quantiles + row, rows_.rows,
            detail::invert_cdf<is_positive>(p, middle, middle, [&](Pack x) { return at(x); }));
    }
    return is_feasible_;
  }

 private:
  void select_rows(const nestim_block& block, std::size_t first) {
    for (std::size_t k = 0; k < parameters_.size(); ++k)
      parameters_[k] = block.parameters[k] + (block.varying >> k & 1U) * first;
    rows_ = {std::min(lanes, block.rows - first), x_.data(), nullptr, parameters_.data(),
             block.varying};
  }

  Pack centre() const {
    for (std::size_t k = 0; k < parameters_.size(); ++k) {
      if (distribution_.parameters()[k].role != detail::central_role(is_positive)) continue;
      return detail::load_row(parameters_[k], 0, (rows_.varying >> k & 1U) != 0 ? rows_.rows : 1);
    }
    return is_positive ? 1.0 : 0.0;
  }

  Pack column(std::size_t index) const {
    return detail::load_row(&columns_[index * block_rows], 0, rows_.rows);
  }

  detail::CdfPoint at(Pack x) {
    store(x_.data(), x);
    is_feasible_ = is_feasible_ && distribution_.rows(NESTIM_LOG_CDF, rows_, 0, columns_.data());
    const Pack log_cdf = column(0);
    if (distribution_.log_pdf_in_x(rows_, columns_.data())) return {log_cdf, column(0), column(1)};
    is_feasible_ = is_feasible_ && distribution_.rows(NESTIM_LOG_PDF, rows_, 0, columns_.data());
    return {log_cdf, column(0), 0.0};
  }

  const Distribution& distribution_;
  std::vector<const double*> parameters_;
  std::vector<double> columns_;
  std::array<double, lanes> x_{};
  nestim_block rows_{};  // one pack of them
  bool is_feasible_ = true;
};

}  // namespace

bool quantiles_from_cdf(const Distribution& distribution, const nestim_block& block,
                        double* quantiles) {
  const SupportEnd& lower = distribution.end(Side::lower);
  const bool is_positive = lower.kind == SupportEnd::Kind::constant && lower.value >= 0;
  return is_positive ? Inverter<true>(distribution).invert(block, quantiles)
                     : Inverter<false>(distribution).invert(block, quantiles);
}

}  // namespace nestim
