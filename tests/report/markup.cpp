#include <string>

#include <doctest/doctest.h>

#include "report/made_up.hpp"

namespace nestim {
namespace {

Fits fits_with_label(const std::string& label) {
  return made_up_fits({"id"}, {made_up_fit({"plain"}), made_up_fit({label})});
}

bool is_written(const std::string& label, Format format, const std::string& markup) {
  return ("\n" + written(fits_with_label(label), format)).find(markup) != std::string::npos;
}

TEST_CASE("Markdown has the table's cells, with each error beside its estimate") {
  CHECK(is_written("b", Format::markdown, R"(
weibull fitted to rt in trials.csv, by id

| id    |   n |                       scale |                      shape |  loglik |
| ----- | --: | --------------------------: | -------------------------: | ------: |
| plain |  64 | 101.2 (6.8) \[88.4, 115.5\] | 1.99 (0.19) \[1.63, 2.38\] | -331.26 |
| b     |  64 | 101.2 (6.8) \[88.4, 115.5\] | 1.99 (0.19) \[1.63, 2.38\] | -331.26 |

Each estimate has its (standard error) and \[95% profile interval\].

)"));
}

TEST_CASE("LaTeX has the same") {
  CHECK(is_written("b", Format::latex, R"(
\noindent weibull fitted to rt in trials.csv, by id

\begin{flushleft}\footnotesize\setlength{\tabcolsep}{3pt}
\begin{tabular}{lrr@{\ }lr@{\ }lr}
\hline
id & n & scale &  & shape &  & loglik \\
\hline
plain & 64 & 101.2 & (6.8) [88.4, 115.5] & 1.99 & (0.19) [1.63, 2.38] & $-$331.26 \\
b & 64 & 101.2 & (6.8) [88.4, 115.5] & 1.99 & (0.19) [1.63, 2.38] & $-$331.26 \\
\hline
\end{tabular}
\end{flushleft}

\noindent Each estimate has its (standard error) and [95\% profile interval].

)"));
}

TEST_CASE("users' text stays text in Markdown") {
  CHECK(is_written("a|b *c* <i> _d_ e_f", Format::markdown, R"(a\|b \*c\* \<i\> \_d\_ e_f)"));
  CHECK(is_written("[a](https://b)", Format::markdown, R"(\[a\](https\://b))"));
  for (const std::string name : {"# big", "1. first"}) {
    Fits fits = made_up_fits({}, {made_up_fit()});
    fits.fits[0].model = name;
    CHECK(written(fits, Format::markdown).starts_with(name[0] == '#' ? "\\# big" : "1\\. first"));
  }
}

TEST_CASE("users' text stays text in LaTeX") {
  CHECK(is_written(R"(\input{a} 5% & $x_1$ #)", Format::latex,
                   R"(\textbackslash{}input\{a\} 5\% \& \$x\_1\$ \#)"));
  CHECK(is_written("[1]", Format::latex, "\\\\\n{}[1] &"));
  CHECK(is_written("a--b", Format::latex, "a-{}-b"));
  CHECK(is_written("τ é", Format::latex, R"($\tau$ é)"));
  CHECK(is_written("字", Format::latex, "[U+5B57]"));
}

TEST_CASE("a long table in LaTeX is cut into pieces that fit a page") {
  Fits fits = made_up_fits({"id"}, {});
  for (int id = 0; id < 41; ++id) fits.fits.push_back(made_up_fit({std::to_string(id)}));
  CHECK(written(fits, Format::latex).find("loglik \\\\\n\\hline\n40 &") != std::string::npos);
}

}  // namespace
}  // namespace nestim
