# `.ci/run threads` builds this alone under ThreadSanitizer, so it names the few plugins it loads.
nestim_add_test(threads SOURCES studies.cpp USES nestim_study
  NEEDS kernels-columns curve-formula distribution-normal distribution-weibull estimator-ml
        estimator-mps minimizer-brent minimizer-closed-form minimizer-levenberg-marquardt
        minimizer-newton minimizer-nlopt)
