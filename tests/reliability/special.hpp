// Logarithms of tail probabilities that neither underflow nor cancel, however far out.
#pragma once

namespace nestim::reliability {

inline constexpr double log_root_two_pi = 0.9189385332046728;

// log(1 - exp(x)) and log(exp(a) + exp(b)).
double log_one_less(double x);
double log_sum(double a, double b);

// Of the standard normal: its cdf, and Mills' ratio M(u), the upper tail over the density.
double log_normal_cdf(double z);
double log_mills_ratio(double u);
// log(M(u + step) / M(u)), for a positive step.
double log_mills_fall(double u, double step);

// log(k^k exp(-k) / gamma(k)).
double log_gamma_norm(double k);
double log_gamma_tail(double shape, double x, bool upper);

double log_student_density(double t, double df);
// Beyond t.
double log_student_tail(double t, double df);

}  // namespace nestim::reliability
