#pragma once

#include "base/text.hpp"

// Headers, labels and titles are taken as Markdown. Everything else is escaped, so it may come from a capture.
namespace warpgauge::markdown {

std::string escaped(std::string_view text);
std::string table(const Strings& header, const std::vector<Strings>& rows);
std::string bullets(const Strings& items, const std::string& label = "");
std::string code_block(const std::string& title, const Strings& lines);

}  // namespace warpgauge::markdown
