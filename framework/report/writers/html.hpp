// Text and tables as HTML.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <nestim/report/writers/format.hpp>

namespace nestim {

// Printable text that is safe between tags and in a quoted attribute, in HTML and in SVG.
std::string escaped(std::string_view text);

// `text` inside a tag, such as "p" or "p class='note'".
std::string element(std::string_view tag, std::string_view text);

// The tables and prose that `write` would print on a terminal. If that is more than a page should
// hold, the rest is left out and the page says so.
std::string tables_as_html(const std::function<void(const Sink&)>& write,
                           std::string_view where_the_rest_is =
                               "Standard output, or the file of --output, has everything.");
// The same with a style of its own, to stand in another's page.
std::string notebook_html(const std::function<void(const Sink&)>& write);

}  // namespace nestim
