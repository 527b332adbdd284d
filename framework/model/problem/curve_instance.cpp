#include <nestim/model/problem/curve_instance.hpp>

namespace nestim {

CurveInstance::CurveInstance(const Curve& curve, bool in_predictors)
    : curve_(&curve),
      plugin_(&curve.plugin),
      instance_(nullptr, curve.plugin->destroy),
      predictors_(curve.predictors.size()),
      columns_(
          column_count(curve.parameters.size() + (in_predictors ? predictors_.size() : 0), 2)) {
  if (curve.program) {
    code_ =
        in_predictors ? std::make_shared<Program>(curve.compile_in_predictors()) : curve.program;
    program_ = std::make_unique<nestim_program>(code_->view());
  }
  void* instance = nullptr;
  plugin_->library->require((*plugin_)->create(program_.get(), in_predictors, &instance));
  instance_.reset(instance);
}

void CurveInstance::bind(const double* const* predictors, std::size_t rows) {
  for (std::size_t i = 0; i < predictors_.size(); ++i)
    predictors_[i] = predictors[curve_->predictors[i]];
  plugin_->library->require((*plugin_)->bind(instance_.get(), predictors_.data(), rows));
}

bool CurveInstance::start(std::span<const double> response, double* parameters) const {
  return (*plugin_)->start &&
         plugin_->library->checked((*plugin_)->start(predictors_.data(), response.data(),
                                                     response.size(), parameters)) == NESTIM_OK;
}

}  // namespace nestim
