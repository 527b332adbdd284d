// Cholesky's factor of a Hessian, without its zeros. With a coefficient for each level, nearly all
// of it is zeros.
#pragma once

#include <vector>

#include <nestim/strategy/local.hpp>

namespace nestim {

class SparseFactor {
 public:
  // Empty if the Hessian is not positive definite, or the factor has lost most of its digits.
  explicit SparseFactor(const Local& local);

  bool empty() const { return rows_.empty(); }
  // x = H^-1 x
  void solve(std::vector<double>& x) const;
  void column_of_inverse(std::size_t variable, std::vector<double>& column) const;

 private:
  struct Entry {
    std::size_t column;
    double value;
  };

  std::vector<std::vector<Entry>> rows_;
};

}  // namespace nestim
