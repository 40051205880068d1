#pragma once

// Measures and cuts UTF-8 text by characters, not by bytes.

#include <set>
#include <string>
#include <string_view>

namespace warpgauge {

std::size_t display_width(std::string_view text);
// How many bytes the text's first characters take.
std::size_t bytes_of_first(std::string_view text, std::size_t characters);
// Cut to the width, with an ellipsis.
std::string clipped(std::string_view text, std::size_t width);
// The same, but if that would not tell the text from one of the `others`, a part of its start gives way to the place
// where they differ.
std::string clipped_apart(std::string_view text, std::size_t width, const std::set<std::string_view>& others);

}  // namespace warpgauge
