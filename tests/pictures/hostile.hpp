// Reports on data whose every name is meant to be taken for markup or a command.
#pragma once

#include <array>
#include <string>

#include "cli/terminal.hpp"

namespace nestim {

inline std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

class HostileTerminal : public Terminal {
 public:
  static constexpr auto commands = std::to_array<const char*>(
      {"fit plan.toml", "compare plan.toml", "simulate plan.toml --set data.by="});

  HostileTerminal() {
    std::string rows = "<script>g</script>,`touch ran`'<img src=x>@0@\n";
    for (const char* label : {"\"<script>a</script>\"", "\"'\"\"`touch ran`\n!touch ran\""})
      for (const char* value : {"1.2", "2.9", "1.7", "0.8", "2.2", "3.6", "1.4"})
        rows += std::string(label) + "," + value + "\n";
    write("<b>`touch ran`.csv", rows);
    write("plan.toml", R"([data]
file = "<b>`touch ran`.csv"
by = ["<script>g</script>"]
[model]
distribution = "weibull"
[[strategy]]
name = "</svg><script>`touch ran`'\"\n"
[[strategy]]
name = "</pre>&amp;"
minimizer = { name = "gradient-descent", max_evaluations = 2 }
[simulate]
truth = { scale = 2, shape = [1, 2] }
n = [8, 16]
replications = 10
)");
  }
};

}  // namespace nestim
