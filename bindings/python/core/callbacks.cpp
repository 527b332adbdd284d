#include "callbacks.hpp"

#include <algorithm>
#include <thread>

#include <nestim/registry/callables.hpp>
#include <nestim/support/error.hpp>

namespace nestim::python {
namespace {

template <class Number>
std::vector<Number> vector_from(nb::handle array) {
  const std::span<const Number> numbers = span_from<Number>(array);
  return {numbers.begin(), numbers.end()};
}

void copy_point(nb::handle array, std::span<double> to) {
  const std::span<const double> from = span_from<double>(array);
  if (from.size() != to.size()) throw std::length_error("a point has the wrong length");
  std::ranges::copy(from, to.begin());
}

// Python may keep it after its search is over.
class LentTerrain {
 public:
  explicit LentTerrain(Terrain& terrain) : terrain_(&terrain) {}

  void take_back() { terrain_ = nullptr; }
  Terrain& get() const {
    if (terrain_ == nullptr || std::this_thread::get_id() != thread_)
      throw std::runtime_error(
          "a minimizer may call its function only until it returns, and only on its own thread");
    return *terrain_;
  }

  // With the derivatives up to `order`.
  nb::tuple value(const Column<double>& x, int order) const {
    const std::span<const double> point = checked(x);
    std::vector<double> gradient(order > 0 ? point.size() : 0);
    std::vector<double> hessian(order > 1 ? point.size() * point.size() : 0);
    const double value = without_gil([&] { return terrain_->value(point, gradient, hessian); });
    return nb::make_tuple(value, order > 0 ? array_of(std::move(gradient)) : nb::none(),
                          order > 1 ? array_of(std::move(hessian)) : nb::none());
  }

  nb::tuple constraints(const Column<double>& x, bool wants_slopes) const {
    const std::span<const double> point = checked(x);
    std::vector<double> values(terrain_->equalities + terrain_->inequalities);
    std::vector<double> slopes(wants_slopes ? values.size() * point.size() : 0);
    terrain_->constraints(point, values, slopes);
    return nb::make_tuple(array_of(std::move(values)), array_of(std::move(slopes)));
  }

 private:
  std::span<const double> checked(const Column<double>& x) const {
    if (x.size() != get().lower.size())
      throw nb::value_error("a minimizer's point must be as long as its start");
    return {x.data(), x.size()};
  }

  Terrain* terrain_;
  std::thread::id thread_ = std::this_thread::get_id();
};

CallableObjective objective_from(nb::handle objective) {
  using Point = CallableObjective::Point;
  CallableObjective made{.name = text_from(objective.attr("name")),
                         .start = vector_from<double>(objective.attr("x0")),
                         .lower = vector_from<double>(objective.attr("lower")),
                         .upper = vector_from<double>(objective.attr("upper")),
                         .variables = texts_from(objective.attr("names"))};
  if (nb::cast<bool>(objective.attr("squares"))) {
    made.residuals = [objective](Point x, std::vector<double>& residuals) {
      const nb::gil_scoped_acquire locked;
      const nb::object found = objective.attr("_residuals")(array_of(x));
      const std::span<const double> values = span_from<double>(found);
      residuals.insert(residuals.end(), values.begin(), values.end());
    };
    return made;
  }
  made.value = [objective](Point x) {
    const nb::gil_scoped_acquire locked;
    return nb::cast<double>(objective.attr("_value")(array_of(x)));
  };
  if (!objective.attr("jac").is_none()) {
    made.gradient = [objective](Point x, std::span<double> gradient) {
      const nb::gil_scoped_acquire locked;
      copy_point(objective.attr("_gradient")(array_of(x)), gradient);
    };
  }
  return made;
}

bool search_by(nb::handle minimizer, Terrain& terrain, std::span<double> x) {
  const nb::gil_scoped_acquire locked;
  const nb::object lent = nb::cast(LentTerrain(terrain));
  const std::unique_ptr<LentTerrain, void (*)(LentTerrain*)> loan(
      nb::inst_ptr<LentTerrain>(lent), [](LentTerrain* it) { it->take_back(); });
  const nb::object end = minimizer.attr("search")(lent, array_of(x));
  copy_point(end[0], x);
  return nb::cast<bool>(end[1]);
}

CallableMinimizer minimizer_from(nb::handle minimizer) {
  const auto has = [&](const char* name) { return nb::cast<bool>(minimizer.attr(name)); };
  return {.name = text_from(minimizer.attr("name")),
          .minimize = [minimizer](Terrain& terrain,
                                  std::span<double> x) { return search_by(minimizer, terrain, x); },
          .needs_gradient = has("needs_gradient"),
          .needs_hessian = has("needs_hessian"),
          .needs_box = has("needs_box"),
          .takes_constraints = has("takes_constraints")};
}

}  // namespace

Data data_from(nb::handle columns) {
  if (columns.is_none()) return {};
  Data data{.names = texts_from(columns.attr("names"))};
  data.lend = [columns](std::size_t column, Table& table) {
    const nb::gil_scoped_acquire locked;
    const auto lent = nb::borrow<nb::tuple>(columns.attr("lend")(column));
    const std::string name = text_from(lent[0]);
    if (!lent[1].is_none()) table.borrow(name, span_from<double>(lent[1]));
    if (!lent[2].is_none())
      table.add(name, Factor{texts_from(lent[3]), vector_from<std::uint32_t>(lent[2]),
                             nb::cast<bool>(lent[4])});
  };
  data.is_numeric = [columns](std::size_t column) {
    const nb::gil_scoped_acquire locked;
    return nb::cast<bool>(columns.attr("is_numeric")(column));
  };
  return data;
}

Watcher watcher_from(nb::handle progress) {
  return {.progress = [progress](double share) {
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (progress && !progress.is_none()) progress(share);
  }};
}

Resources resources_from(nb::handle session) {
  const auto parts = nb::borrow<nb::tuple>(session);
  RegistrySettings settings;
  for (const nb::handle directory : parts[1])
    settings.directories.emplace_back(text_from(directory));
  Resources resources{.registry = Registry(settings),
                      .threads = nb::cast<std::size_t>(parts[0]),
                      .watcher = watcher_from(parts[2])};
  for (const nb::handle objective : parts[3])
    resources.registry = with(resources.registry, objective_from(objective));
  for (const nb::handle minimizer : parts[4])
    resources.registry = with(resources.registry, minimizer_from(minimizer));
  return resources;
}

void bind_terrain(nb::module_& module) {
  // Not an Exception, so that a minimizer's `except Exception` lets it pass.
  const nb::exception<SearchOver> search_over(module, "SearchOver", PyExc_BaseException);
  nb::class_<LentTerrain>(module, "Terrain")
      .def("value", &LentTerrain::value)
      .def("constraints", &LentTerrain::constraints)
      .def("settings", [](const LentTerrain& lent) {
        const Terrain& terrain = lent.get();
        return nb::make_tuple(array_of(terrain.lower), array_of(terrain.upper), terrain.tolerance,
                              terrain.max_evaluations, terrain.seed, terrain.equalities,
                              terrain.inequalities);
      });
}

}  // namespace nestim::python
