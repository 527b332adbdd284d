// The product-limit estimate of a survival function: Kaplan and Meier (1958), Journal of the
// American Statistical Association 53, 457-481.
#pragma once

namespace nestim {

// Takes what happens to the units in the order of time.
class KaplanMeier {
 public:
  explicit KaplanMeier(double units) : at_risk_(units) {}

  void censor(double units) { at_risk_ -= units; }
  void fail(double units) {
    // Rounding may leave fewer at risk than fail.
    if (units > 0) survival_ *= at_risk_ > units ? 1 - units / at_risk_ : 0;
    at_risk_ -= units;
  }

  double survival() const { return survival_; }
  double cdf() const { return 1 - survival_; }

 private:
  double at_risk_;
  double survival_ = 1;
};

}  // namespace nestim
