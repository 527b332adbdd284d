// Markdown and LaTeX. Each function that takes text keeps it text, whatever it holds.
#pragma once

#include <string>
#include <string_view>

#include <nestim/report/writers/text_table.hpp>

namespace nestim {

std::string markdown_paragraph(std::string_view text);
void write_markdown_table(const TextTable& table, const Sink& sink);

// Both need no package.
std::string latex_paragraph(std::string_view text);
void write_latex_table(const TextTable& table, const Sink& sink);

}  // namespace nestim
