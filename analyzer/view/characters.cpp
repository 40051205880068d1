#include "view/characters.hpp"

#include <algorithm>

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

std::string clipped_apart(std::string_view text, std::size_t width, const std::set<std::string_view>& others) {
  constexpr std::size_t context = 3;  // characters before the difference
  if (display_width(text) <= width) return std::string(text);
  // In sorted order, a text shares most with one of its neighbours.
  std::size_t common = 0;
  const auto compare = [&](std::string_view other) {
    const auto end = std::mismatch(text.begin(), text.end(), other.begin(), other.end()).first;
    common = std::max(common, display_width({text.begin(), end}));
  };
  if (const auto at = others.lower_bound(text); at != others.begin()) compare(*std::prev(at));
  if (const auto next = others.upper_bound(text); next != others.end()) compare(*next);
  if (common + 1 < width || width < 4 * context) return clipped(text, width);
  const std::size_t head = width / 2;
  const std::size_t tail_start = std::min(common - context, display_width(text) - (width - head));
  return clipped(text, head) + clipped(text.substr(bytes_of_first(text, tail_start)), width - head);
}

}  // namespace warpgauge
