#include <nestim/search/curve/projection.hpp>

namespace nestim {

const Local* Projection::evaluate() {
  const Model& model = landscape_.model();
  if (!chain_) {
    std::vector<std::size_t> nonlinear = model.free();
    std::erase_if(nonlinear, [&](std::size_t i) { return model.parameter(i).linear; });
    chain_ = landscape_.holding(nonlinear);
    chain_->set_tolerance(1e-7, 30);
  }
  for (const std::size_t coefficient : model.free())
    if (model.parameter(coefficient).linear) landscape_.point().move_to_theta(coefficient, 0);
  chain_->forget();
  return chain_->evaluate(0);
}

}  // namespace nestim
