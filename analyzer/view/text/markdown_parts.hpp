#pragma once

#include "base/text.hpp"

// In all of these, whatever is not a header, label or title stays text.
namespace warpgauge::markdown {

std::string escaped(std::string_view text);
std::string table(const Strings& header, const std::vector<Strings>& rows);
std::string bullets(const Strings& items, const std::string& label = "");
std::string code_block(const std::string& title, const Strings& lines);
// "file:line", or "" without a file.
inline std::string place_text(const std::string& file, std::uint32_t line) {
  return file.empty() ? "" : concat(file, ':', line);
}

}  // namespace warpgauge::markdown
