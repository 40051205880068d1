#include "view/characters.hpp"

#include "base/text.hpp"

namespace warpgauge {
namespace {

bool starts_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80; }

}  // namespace

std::size_t display_width(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

std::size_t bytes_of_first(std::string_view text, std::size_t characters) {
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    if (starts_character(text[at]) && characters-- == 0) break;
  }
  return at;
}

std::string clipped(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  return concat(text.substr(0, bytes_of_first(text, std::max<std::size_t>(width, 1) - 1)), "…");
}

}  // namespace warpgauge
