// An instance made from others: a mixture of two families on the real line, in a fixed proportion.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include <nestim/sdk/plugin.hpp>

namespace nestim {
namespace {

struct Part {
  const nestim_distribution* family;
  std::size_t first;  // of its parameters, among the blend's
  double share;

  std::size_t count() const { return family->parameter_count; }
  std::size_t room() const { return column_count(count(), 2) * block_rows; }
  nestim_block block_from(nestim_block whole) const {
    whole.parameters += first;
    whole.varying = whole.varying >> first & ((1U << count()) - 1);
    return whole;
  }
};

class Blend {
 public:
  static constexpr auto name = "blend";
  static constexpr std::array options{nestim_option{"share", "of the second part", 0.5, 0, 1}};

  static nestim_status create(const nestim_recipe* recipe,
                              const nestim_distribution** instance) noexcept {
    return detail::guarded([&] {
      if (recipe->part_count != 2 || !std::all_of(recipe->parts, recipe->parts + 2, suits)) {
        detail::fail("it needs two parts, each with a cdf on the whole real line");
        return NESTIM_UNSUPPORTED;
      }
      *instance = &std::make_unique<Blend>(*recipe).release()->table_;
      return NESTIM_OK;
    });
  }

  explicit Blend(const nestim_recipe& recipe) {
    std::size_t lent = 0;
    for (std::size_t n = 0; n < parts_.size(); ++n) {
      const nestim_distribution* family = table_of(recipe.parts[n]);
      parts_[n] = {family, parameters_.size(), n == 0 ? 1 - recipe.options[0] : recipe.options[0]};
      const auto* bytes = reinterpret_cast<const char*>(family->parameters);
      for (std::size_t k = 0; k < family->parameter_count; ++k) {
        parameters_.push_back(
            *reinterpret_cast<const nestim_parameter*>(bytes + k * family->parameter_size));
        names_.push_back(parameters_.back().name + ("_" + std::to_string(n + 1)));
      }
      lent = std::max(lent, family->scratch_size);
    }
    for (std::size_t k = 0; k < names_.size(); ++k) parameters_[k].name = names_[k].c_str();
    table_ = {.size = sizeof(nestim_distribution),
              .flags = NESTIM_HAS_CDF,
              .parameter_count = static_cast<std::uint32_t>(parameters_.size()),
              .parameter_size = sizeof(nestim_parameter),
              .parameters = parameters_.data(),
              .context = this,
              .rows = rows,
              .scratch_size = parts_[0].room() + parts_[1].room() + lent,
              .destroy = [](void* context) { delete static_cast<Blend*>(context); }};
    if (parts_[0].family->quantile && parts_[1].family->quantile) table_.draw = draw;
  }

 private:
  static const nestim_distribution* table_of(const nestim_plugin* part) {
    return static_cast<const nestim_distribution*>(part->functions);
  }

  static bool suits(const nestim_plugin* part) {
    const nestim_distribution* family = table_of(part);
    return (family->flags & NESTIM_HAS_CDF) != 0 &&
           family->ends[NESTIM_LOWER].kind == NESTIM_END_NONE &&
           family->ends[NESTIM_UPPER].kind == NESTIM_END_NONE;
  }

  static nestim_status rows(void* context, std::uint32_t function, const nestim_block* block,
                            std::uint32_t /*order*/, double* columns) {
    const Blend& self = *static_cast<const Blend*>(context);
    const std::array own{block->scratch, block->scratch + self.parts_[0].room()};
    for (std::size_t n = 0; n < own.size(); ++n) {
      const nestim_distribution& family = *self.parts_[n].family;
      nestim_block given = self.parts_[n].block_from(*block);
      given.scratch = own[1] + self.parts_[1].room();
      const nestim_status status = family.rows(family.context, function, &given, 2, own[n]);
      if (status != NESTIM_OK) return status;
    }
    for (std::size_t row = 0; row < block->rows; ++row)
      self.mix({own[0] + row, own[1] + row}, columns + row);
    return NESTIM_OK;
  }

  // One row of the log of the weighted sum, from those of the parts' logs.
  void mix(std::array<const double*, 2> own, double* columns) const {
    const std::size_t count = parameters_.size();
    const auto out = [&](std::size_t column) -> double& { return columns[column * block_rows]; };
    const double top = std::max(*own[0], *own[1]);
    out(0) = top + std::log(parts_[0].share * std::exp(*own[0] - top) +
                            parts_[1].share * std::exp(*own[1] - top));
    for (std::size_t n = 0; n < own.size(); ++n) {
      const Part& part = parts_[n];
      const auto in = [&](std::size_t column) { return own[n][column * block_rows]; };
      const double posterior = part.share * std::exp(in(0) - out(0));
      for (std::size_t i = 0; i < part.count(); ++i) {
        const std::size_t at = part.first + i;
        out(1 + at) = posterior * in(1 + i);
        for (std::size_t j = 0; j <= at; ++j)
          out(second_column(count, at, j)) = -out(1 + at) * out(1 + j);
        for (std::size_t j = 0; j <= i; ++j)
          out(second_column(count, at, part.first + j)) +=
              posterior * (in(second_column(part.count(), i, j)) + in(1 + i) * in(1 + j));
      }
    }
  }

  static nestim_status draw(void* context, const nestim_block* block, const nestim_random* random,
                            double* values) {
    const Blend& self = *static_cast<const Blend*>(context);
    for (std::size_t row = 0; row < block->rows; ++row) {
      std::array<double, 2> shares{};  // one picks the part, and one is its probability
      random->uniform(random->context, shares.data(), shares.size());
      const Part& part = self.parts_[shares[0] < self.parts_[0].share ? 0 : 1];
      const nestim_block whole = part.block_from(*block);
      std::array<const double*, NESTIM_MAX_PARAMETERS> parameters{};
      for (std::size_t k = 0; k < part.count(); ++k)
        parameters[k] = whole.parameters[k] + (whole.varying >> k & 1U) * row;
      const nestim_block one{
          .rows = 1, .x = &shares[1], .parameters = parameters.data(), .scratch = block->scratch};
      const nestim_status status = part.family->quantile(part.family->context, &one, values + row);
      if (status != NESTIM_OK) return status;
    }
    return NESTIM_OK;
  }

  std::array<Part, 2> parts_{};
  std::vector<nestim_parameter> parameters_;
  std::vector<std::string> names_;
  nestim_distribution table_{};
};

constexpr nestim_distribution maker{.size = sizeof(nestim_distribution), .create = Blend::create};

}  // namespace
}  // namespace nestim

extern "C" const nestim_plugin nestim_entry =
    nestim::detail::entry<nestim::Blend>(NESTIM_KIND_DISTRIBUTION, &nestim::maker);
