#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <utility>

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <nestim/cli/mpi/module.h>
#include <nestim/cli/mpi/ranks.hpp>
#include <nestim/registry/search_path.hpp>
#include <nestim/support/cores.hpp>
#include <nestim/support/error.hpp>
#include <nestim/support/parallel.hpp>
#include <nestim/support/wire.hpp>

namespace nestim {
namespace {

const nestim_mpi& load_mpi() {
  // Global and never closed, for the sake of the libraries that MPI loads in turn.
  void* const module = dlopen((locate_bundled() / "mpi.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  const void* const table = module ? dlsym(module, NESTIM_MPI_SYMBOL) : nullptr;
  if (!table)
    throw Error("--mpi", fmt::format("cannot load the MPI module: {}", dlerror()),
                "Install MPI (on Debian, mpich and libmpich-dev), then configure and build nestim "
                "again. 'cmake --install build --component mpi' installs the module.");
  return *static_cast<const nestim_mpi*>(table);
}

// In each meeting every rank reports to the leader, which answers. A rank that fails says so at the
// next meeting, and there is always a last one, so that no rank is left waiting.
class Ranks final : public Team {
 public:
  Ranks() : mpi_(load_mpi()) { mpi_.start(&rank_, &size_); }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() override { mpi_.finish(); }

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }

  std::vector<std::string> exchange(std::string bytes, Audience audience) override {
    return meet(State::working, std::move(bytes), audience);
  }

  void finish() { meet(State::finished, "", Audience::leader); }
  void fail(std::string cause) {
    if (!has_failed_) try_to_meet(State::failed, std::move(cause), Audience::leader);
  }

 private:
  enum class State : char { working, finished, failed };

  std::vector<std::string> meet(State state, std::string bytes, Audience audience) {
    std::vector<std::string> all = try_to_meet(state, std::move(bytes), audience);
    if (has_failed_) throw Error("", cause_);
    return all;
  }

  std::vector<std::string> try_to_meet(State state, std::string bytes, Audience audience) {
    try {
      return leads() ? chair(state, std::move(bytes), audience) : attend(state, std::move(bytes));
    } catch (const std::exception& error) {
      mpi_.abort(error.what());  // half a meeting cannot be taken up again
      throw;
    }
  }

  std::vector<std::string> chair(State state, std::string bytes, Audience audience) {
    has_failed_ = state == State::failed;
    std::vector<std::string> all(size());
    all.front() = std::move(bytes);
    for (int other = 1; other < size_; ++other) {
      State theirs{};
      receive(other)(theirs, all[other]);
      if (theirs == state || std::exchange(has_failed_, true)) continue;
      cause_ = fmt::format("rank {}: {}", other,
                           theirs == State::failed ? all[other] : "it is out of step with rank 0");
    }
    const std::string answer =
        packed(has_failed_, audience == Audience::everyone ? all : std::vector<std::string>());
    for (int other = 1; other < size_; ++other) mpi_.send(other, answer.data(), answer.size());
    return all;
  }

  std::vector<std::string> attend(State state, std::string bytes) {
    const std::string report = packed(state, std::move(bytes));
    mpi_.send(0, report.data(), report.size());
    std::vector<std::string> all;
    receive(0)(has_failed_, all);
    return all;
  }

  Wire receive(int from) const {
    std::string bytes(mpi_.await(from), '\0');
    mpi_.receive(from, bytes.data(), bytes.size());
    return Wire(std::move(bytes));
  }

  const nestim_mpi& mpi_;
  int rank_ = 0;
  int size_ = 1;
  bool has_failed_ = false;
  std::string cause_;
};

// Another MPI's launcher starts copies that each take themselves for the whole job.
void refuse_wrong_launcher(const Team& team) {
  const std::optional<Launch> launch = find_launch();
  if (launch && team.size() == 1)
    throw Error("--mpi",
                fmt::format("{} copies were started, but MPI sees this one alone", launch->copies),
                "Use the launcher of the MPI that nestim was built with, such as mpiexec.mpich, "
                "mpiexec.openmpi or 'srun --mpi=pmi2'.");
}

// A rank's cores, divided among the ranks that may run on any of them.
std::size_t share_of_cores(Team& team) {
  struct Seat {
    std::array<char, 256> host;  // the longest name that POSIX allows for
    CoreSet cores;
  };
  Seat own{.cores = usable_cores()};
  gethostname(own.host.data(), own.host.size());
  const std::size_t rivals = std::ranges::count_if(
      team.exchange(packed(own), Team::Audience::everyone), [&](const std::string& bytes) {
        const auto other = unpacked<Seat>(bytes);
        return other.host == own.host && (other.cores & own.cores).any();
      });
  return std::max<std::size_t>(1, worker_count(0) / std::max<std::size_t>(1, rivals));
}

}  // namespace

std::optional<Launch> find_launch() {
  // Slurm's comes last, since mpiexec may use srun to reach each machine. SLURM_NTASKS would not
  // do: a batch script has it too, where it starts just one copy.
  constexpr std::array launchers{std::pair{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                 std::pair{"PMI_SIZE", "PMI_RANK"},
                                 std::pair{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};
  const auto number = [](const char* variable) -> std::size_t {
    const char* const text = std::getenv(variable);
    return text ? std::strtoul(text, nullptr, 10) : 0;
  };
  for (const auto& [size, rank] : launchers) {
    if (number(size) == 1) break;
    if (number(size) > 1) return Launch{number(size), number(rank) == 0};
  }
  return std::nullopt;
}

void run_on_ranks(const std::function<void(Team&, std::size_t)>& work) {
  Ranks ranks;
  try {
    refuse_wrong_launcher(ranks);
    work(ranks, share_of_cores(ranks));
    ranks.finish();
  } catch (const std::exception& error) {
    ranks.fail(error.what());
    if (ranks.leads()) throw;
  }
}

}  // namespace nestim
