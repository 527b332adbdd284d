// Made-up lifetimes, by a rule that R can repeat for the reference values.
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

#include "cli/results.hpp"

namespace nestim {

// `time` is `t` censored at 15, `w` is a count, and every tenth `meal` is missing.
class Lives : public Terminal {
 public:
  Lives() {
    std::ofstream file(*this / "lives.csv");
    file << "x,lot,t,time,status,meal,w\n";
    for (int i = 1; i <= 60; ++i) {
      const int x = 1 + i % 4;
      const double spread = std::sqrt(-std::log(i * 37 % 61 / 61.0));
      const double t = std::round(1000 * std::exp(3 - 0.2 * x) * spread) / 1000;
      file << x << ',' << "abc"[i % 3] << ',' << t << ',' << std::min(t, 15.0) << ',' << (t < 15)
           << ',' << (i % 10 == 0 ? "" : std::to_string(i * 7 % 11)) << ','
           << 1 + i % 2 + (i % 5 == 0) << '\n';
    }
  }

  // The plan's first line is [data], and its second names the file.
  Outcome run(const std::string& plan, const std::string& flags = "",
              const std::string& command = "fit") const {
    std::ofstream(*this / "plan.toml") << "[data]\nfile = 'lives.csv'\n" << plan;
    return nestim(command + " plan.toml " + flags);
  }

  json fitted(const std::string& plan, const std::string& flags = "") const {
    return fits_of(run(plan, "--format json --intervals none " + flags));
  }
};

inline const std::string censored_lives = "event = { column = 'status', observed = 1 }\n";

// Three lines, and then those of `more`.
inline std::string model_of(const std::string& name, const std::string& formula,
                            const std::string& more = "") {
  return "[[model]]\nname = '" + name + "'\nformula = '" + formula + "'\n" + more;
}

inline void check_says(const std::string& text, const std::string& part) {
  INFO(text);
  CHECK_MESSAGE(holds(text, part), part);
}

}  // namespace nestim
