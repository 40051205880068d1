#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace warpgauge {

using Strings = std::vector<std::string>;

// The shortest text that reads back as `value`, whatever the locale.
std::string number_text(double value);
std::optional<double> parse_number(std::string_view text);
std::string hex_text(std::uint64_t value);

// Joins strings and numbers. Code that runs inside the profiled program uses this instead of fmt, so that it loads no
// extra library there.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<class Part>(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      text += number_text(part);
    } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

template <class Range, class Item>
bool contains(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

template <class Item>
void append(std::vector<Item>& to, const std::vector<Item>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

template <class Item>
void add_once(std::vector<Item>& to, const std::type_identity_t<Item>& item) {
  if (!contains(to, item)) to.push_back(item);
}

template <class Map>
Strings keys_of(const Map& map) {
  Strings keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

inline bool has_text(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
// Whether `word` is one of the `separator`-delimited fields of `text`.
bool has_word(std::string_view text, std::string_view word, char separator);
Strings split(std::string_view text, char separator);
Strings lines_of(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// "1 launch", "2 launches".
std::string counted(std::uint64_t count, std::string_view noun);

// "; did you mean 'x'?" for the nearest candidate, or "" if none is near.
std::string did_you_mean(std::string_view name, const Strings& candidates);

// Replaces control characters (newlines too, unless kept), bidirectional overrides and invalid UTF-8, so that untrusted
// text cannot control the terminal or disguise itself.
std::string printable(std::string_view text, bool keep_newlines = false);

std::uint64_t hash_bytes(std::string_view bytes);

}  // namespace warpgauge
