nestim_bundle_families(
  beta exgaussian exponential gamma generalized-gamma gev gompertz gpd gumbel-max gumbel-min
  logistic loglogistic lognormal normal skew-normal student uniform wald weibull wiener)
