set(needs kernels-columns curve-formula estimator-map estimator-ml)
foreach(minimizer brent closed-form levenberg-marquardt newton)
  list(APPEND needs minimizer-${minimizer})
endforeach()
foreach(family binomial exponential gamma minimum mixture normal poisson uniform weibull wiener
               zero-inflated)
  list(APPEND needs distribution-${family})
endforeach()

nestim_add_test(combinators SOURCES fits.cpp functions.cpp names.cpp
  USES nestim_study nestim_test_families NEEDS ${needs})
