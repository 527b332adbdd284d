#include <algorithm>

#include <nestim/cli/check/checklist.hpp>

namespace nestim::check {

bool Checklist::run(std::string_view claim, const std::function<void()>& check) {
  const std::string heading = fmt::format("{}\n", claim);
  const auto is_in = [&](const std::vector<std::string>& entries) {
    return std::ranges::any_of(
        entries, [&](const std::string& entry) { return entry.starts_with(heading); });
  };
  const auto record = [&](std::vector<std::string>& entries, const std::exception& reason) {
    if (!is_in(entries))
      entries.push_back(fmt::format("{}    {}:\n    {}", heading, subject_, reason.what()));
  };
  if (is_in(failures_)) return false;
  try {
    check();
    ++passed_;
  } catch (const Skipped& reason) {
    record(skips_, reason);
  } catch (const Advice& advice) {
    record(advice_, advice);
  } catch (const std::exception& fault) {
    record(failures_, fault);
    return false;
  }
  return true;
}

}  // namespace nestim::check
