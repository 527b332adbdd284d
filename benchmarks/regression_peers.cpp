// Each peer has automatic derivatives, all rows in one residual block, and tolerances of one
// rounding error. TinySolver's workspace is kept from fit to fit, as nestim's is.
#include "regression_peers.hpp"

#include <limits>
#include <numbers>

#include <ceres/autodiff_cost_function.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <ceres/tiny_solver.h>

namespace nestim::benchmark {
namespace {

using ceres::atan, ceres::cos, ceres::exp, ceres::pow, ceres::sin, ceres::sqrt;
using std::numbers::pi;

constexpr double tolerance = std::numeric_limits<double>::epsilon();
constexpr int most_iterations = 10'000;

template <class Model>
struct Residuals {
  const NistProblem* problem;

  template <class T>
  T at(const T* b, std::size_t row) const {
    if constexpr (std::is_invocable_v<Model, const T*, double>)
      return Model()(b, problem->x[row]) - problem->y[row];
    else
      return Model()(b, problem->x[row], problem->x2[row]) - problem->y[row];
  }

  template <class T>
  bool operator()(const T* b, T* residuals) const {
    for (std::size_t row = 0; row < problem->y.size(); ++row) residuals[row] = at(b, row);
    return true;
  }
};

template <int size, class Model>
void by_ceres(const NistProblem& problem, double* b) {
  ceres::Problem squares;
  squares.AddResidualBlock(new ceres::AutoDiffCostFunction<Residuals<Model>, ceres::DYNAMIC, size>(
                               new Residuals<Model>{&problem}, static_cast<int>(problem.y.size())),
                           nullptr, b);
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_QR;
  options.max_num_iterations = most_iterations;
  options.function_tolerance = options.gradient_tolerance = options.parameter_tolerance = tolerance;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &squares, &summary);
}

// One type for all models of a size, which keeps the time to compile within reason.
template <int size>
struct TinyFunction {
  using Scalar = double;
  enum { NUM_RESIDUALS = Eigen::Dynamic, NUM_PARAMETERS = size };

  const NistProblem* problem;
  void (*evaluate)(const NistProblem&, const double* b, double* residuals, double* jacobian);

  // NOLINTNEXTLINE(readability-identifier-naming): TinySolver asks for this name
  int NumResiduals() const { return static_cast<int>(problem->y.size()); }
  bool operator()(const double* b, double* residuals, double* jacobian) const {
    evaluate(*problem, b, residuals, jacobian);
    return true;
  }
};

template <int size, class Model>
void evaluate(const NistProblem& problem, const double* b, double* residuals, double* jacobian) {
  const Residuals<Model> model{&problem};
  if (!jacobian) return static_cast<void>(model(b, residuals));
  std::array<ceres::Jet<double, size>, size> jets;
  for (int i = 0; i < size; ++i) jets[i] = ceres::Jet<double, size>(b[i], i);
  const std::size_t rows = problem.y.size();
  for (std::size_t row = 0; row < rows; ++row) {
    const auto residual = model.at(jets.data(), row);
    residuals[row] = residual.a;
    for (int i = 0; i < size; ++i) jacobian[i * rows + row] = residual.v[i];
  }
}

template <int size, class Model>
void by_tiny_solver(const NistProblem& problem, double* b) {
  static ceres::TinySolver<TinyFunction<size>> solver;
  solver.options.max_num_iterations = most_iterations;
  solver.options.gradient_tolerance = solver.options.parameter_tolerance = tolerance;
  solver.options.function_tolerance = 0;  // it is absolute, and would stop short on small residuals
  solver.options.cost_threshold = 0;
  Eigen::Matrix<double, size, 1> point(b);
  solver.Solve({&problem, evaluate<size, Model>}, &point);
  std::copy_n(point.data(), size, b);
}

template <int size, class Model>
constexpr NistModel model(const char* name, const char* formula, Model /*compiled*/) {
  return {name, formula, by_ceres<size, Model>, by_tiny_solver<size, Model>};
}

constexpr NistModel renamed(const char* name, NistModel same) {
  same.name = name;
  return same;
}

template <class T>
T square(const T& x) {
  return x * x;
}

constexpr NistModel saturation = model<2>(
    "BoxBOD", "b1*(1-exp(-b2*x))", [](auto b, double x) { return b[0] * (1.0 - exp(-b[1] * x)); });
constexpr NistModel chwirut = model<3>("Chwirut1", "exp(-b1*x)/(b2+b3*x)", [](auto b, double x) {
  return exp(-b[0] * x) / (b[1] + b[2] * x);
});
constexpr NistModel gauss = model<8>(
    "Gauss1", "b1*exp(-b2*x)+b3*exp(-(x-b4)^2/b5^2)+b6*exp(-(x-b7)^2/b8^2)", [](auto b, double x) {
      return b[0] * exp(-b[1] * x) + b[2] * exp(-square((x - b[3]) / b[4])) +
             b[5] * exp(-square((x - b[6]) / b[7]));
    });
constexpr NistModel cubics =
    model<7>("Hahn1", "(b1+b2*x+b3*x^2+b4*x^3)/(1+b5*x+b6*x^2+b7*x^3)", [](auto b, double x) {
      return (b[0] + x * (b[1] + x * (b[2] + x * b[3]))) /
             (1.0 + x * (b[4] + x * (b[5] + x * b[6])));
    });
constexpr NistModel lanczos =
    model<6>("Lanczos1", "b1*exp(-b2*x)+b3*exp(-b4*x)+b5*exp(-b6*x)", [](auto b, double x) {
      return b[0] * exp(-b[1] * x) + b[2] * exp(-b[3] * x) + b[4] * exp(-b[5] * x);
    });

constexpr std::array models{
    model<3>("Bennett5", "b1*(b2+x)^(-1/b3)",
             [](auto b, double x) { return b[0] * pow(b[1] + x, -1.0 / b[2]); }),
    saturation,
    chwirut,
    renamed("Chwirut2", chwirut),
    model<2>("DanWood", "b1*x^b2", [](auto b, double x) { return b[0] * pow(x, b[1]); }),
    model<9>("ENSO",
             "b1+b2*cos(2*pi*x/12)+b3*sin(2*pi*x/12)+b5*cos(2*pi*x/b4)+b6*sin(2*pi*x/b4)"
             "+b8*cos(2*pi*x/b7)+b9*sin(2*pi*x/b7)",
             [](auto b, double x) {
               const double angle = 2 * pi * x;
               return b[0] + b[1] * cos(angle / 12) + b[2] * sin(angle / 12) +
                      b[4] * cos(angle / b[3]) + b[5] * sin(angle / b[3]) +
                      b[7] * cos(angle / b[6]) + b[8] * sin(angle / b[6]);
             }),
    model<3>("Eckerle4", "(b1/b2)*exp(-0.5*((x-b3)/b2)^2)",
             [](auto b, double x) { return b[0] / b[1] * exp(-0.5 * square((x - b[2]) / b[1])); }),
    gauss,
    renamed("Gauss2", gauss),
    renamed("Gauss3", gauss),
    cubics,
    model<5>("Kirby2", "(b1+b2*x+b3*x^2)/(1+b4*x+b5*x^2)",
             [](auto b, double x) {
               return (b[0] + x * (b[1] + x * b[2])) / (1.0 + x * (b[3] + x * b[4]));
             }),
    lanczos,
    renamed("Lanczos2", lanczos),
    renamed("Lanczos3", lanczos),
    model<4>(
        "MGH09", "b1*(x^2+x*b2)/(x^2+x*b3+b4)",
        [](auto b, double x) { return b[0] * (x * x + x * b[1]) / (x * x + x * b[2] + b[3]); }),
    model<3>("MGH10", "b1*exp(b2/(x+b3))",
             [](auto b, double x) { return b[0] * exp(b[1] / (x + b[2])); }),
    model<5>("MGH17", "b1+b2*exp(-x*b4)+b3*exp(-x*b5)",
             [](auto b, double x) { return b[0] + b[1] * exp(-x * b[3]) + b[2] * exp(-x * b[4]); }),
    renamed("Misra1a", saturation),
    model<2>("Misra1b", "b1*(1-(1+b2*x/2)^(-2))",
             [](auto b, double x) { return b[0] * (1.0 - 1.0 / square(1.0 + b[1] * x / 2.0)); }),
    model<2>("Misra1c", "b1*(1-(1+2*b2*x)^(-0.5))",
             [](auto b, double x) { return b[0] * (1.0 - 1.0 / sqrt(1.0 + 2.0 * b[1] * x)); }),
    model<2>("Misra1d", "b1*b2*x/(1+b2*x)",
             [](auto b, double x) { return b[0] * b[1] * x / (1.0 + b[1] * x); }),
    model<3>("Nelson", "b1-b2*x*exp(-b3*x2)",
             [](auto b, double x, double x2) { return b[0] - b[1] * x * exp(-b[2] * x2); }),
    model<3>("Rat42", "b1/(1+exp(b2-b3*x))",
             [](auto b, double x) { return b[0] / (1.0 + exp(b[1] - b[2] * x)); }),
    model<4>("Rat43", "b1/(1+exp(b2-b3*x))^(1/b4)",
             [](auto b, double x) { return b[0] / pow(1.0 + exp(b[1] - b[2] * x), 1.0 / b[3]); }),
    model<4>("Roszman1", "b1-b2*x-atan(b3/(x-b4))/pi",
             [](auto b, double x) { return b[0] - b[1] * x - atan(b[2] / (x - b[3])) / pi; }),
    renamed("Thurber", cubics)};

}  // namespace

std::span<const NistModel> nist_models() { return models; }

}  // namespace nestim::benchmark
