// Makes the charts that suit a plan or that it asks for.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <nestim/inference/cutoff.hpp>
#include <nestim/result/diagnostics.hpp>
#include <nestim/solve/solver.hpp>
#include <nestim/study/diagnostics/design.hpp>

namespace nestim {

struct Scene;

// Of the fits of one group that share a response.
class Charts {
 public:
  // The plan, and what the fits point to, must outlive it.
  Charts(std::span<const DrawnFit> rivals, const FiguresPlan& figures);
  Charts(const Charts&) = delete;
  Charts& operator=(const Charts&) = delete;
  ~Charts();

  // The solver must stand at the fit's estimates.
  void overlay(const DrawnFit& drawn, Solver& solver, const Fit& fit,
               const std::optional<Cutoff>& cutoff);
  // Call after the last overlay.
  void finish(GroupDiagnostics& group);

 private:
  std::vector<std::unique_ptr<Scene>> scenes_;
};

// Calls its second argument with the fits of a group, once for each response.
using VisitGroup =
    std::function<void(std::size_t group, const std::function<void(std::span<const DrawnFit>)>&)>;

// Those that cover all groups. The estimates come from `fits`, so nothing is solved again.
std::vector<Chart> charts_over_groups(const Fits& fits, const Diagnostics& diagnostics,
                                      const VisitGroup& visit);

}  // namespace nestim
