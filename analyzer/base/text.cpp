#include "base/text.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

namespace warpgauge {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (a[i] == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

// The length of the valid, printable multi-byte UTF-8 character at the start of `text`, or 0 if there is none.
std::size_t harmless_sequence(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4);
  if (text.size() < length) return 0;
  std::uint32_t point = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xC0U) != 0x80) return 0;
    point = point << 6U | (next & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 5> smallest{0, 0, 0xA0, 0x800, 0x10000};
  const bool reorders = (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
  const bool invalid = (point >= 0xD800 && point <= 0xDFFF) || point == 0xFFFE || point == 0xFFFF || point > 0x10FFFF;
  return point < smallest[length] || reorders || invalid ? 0 : length;
}

}  // namespace

std::string number_text(double value) {
  std::array<char, 40> buffer{};
  const bool whole = std::abs(value) < 1e18 && value == std::floor(value);
  char* end = whole ? std::to_chars(buffer.begin(), buffer.end(), static_cast<std::int64_t>(value)).ptr
                    : std::to_chars(buffer.begin(), buffer.end(), value).ptr;
  return {buffer.data(), end};
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string hex_text(std::uint64_t value) {
  std::array<char, 16> buffer{};
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, 16).ptr};
}

bool has_word(std::string_view text, std::string_view word, char separator) {
  for (std::size_t at = text.find(word); !word.empty() && at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || text[at - 1] == separator) && (end == text.size() || text[end] == separator)) return true;
  }
  return false;
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (std::size_t start = 0;;) {
    const std::size_t end = text.find(separator, start);
    parts.emplace_back(text.substr(start, end - start));
    if (end == std::string_view::npos) return parts;
    start = end + 1;
  }
}

Strings lines_of(std::string_view text) {
  Strings lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  for (auto& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  if (!has_text(text, from)) return text;
  std::string result;
  std::size_t start = 0;
  for (std::size_t at = 0; (at = text.find(from, start)) != std::string::npos; start = at + from.size()) {
    result.append(text, start, at - start).append(to);
  }
  return result.append(text, start);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s";
  return concat(count, ' ', noun, count == 1 ? "" : plural);
}

std::string did_you_mean(std::string_view name, const Strings& candidates) {
  constexpr std::size_t longest_name = 200;
  const std::string wanted = lower(name.substr(0, longest_name));
  const std::string* nearest = nullptr;
  std::size_t best = std::max<std::size_t>(2, wanted.size() / 3) + 1;
  for (const auto& candidate : candidates) {
    if (candidate.size() > longest_name) continue;
    const std::string lowered = lower(candidate);
    std::size_t distance = edit_distance(wanted, lowered);
    if (wanted.size() >= 4 && lowered.starts_with(wanted)) distance = std::min<std::size_t>(distance, 2);
    if (distance < best) {
      best = distance;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? concat("; did you mean '", *nearest, "'?") : "";
}

std::string printable(std::string_view text, bool keep_newlines) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if ((c >= ' ' && c <= '~') || (c == '\n' && keep_newlines)) {
      result += text[at++];
    } else if (const std::size_t length = harmless_sequence(text.substr(at)); length > 0) {
      result += text.substr(at, length);
      at += length;
    } else {
      result += c == '\t' || c == '\n' ? " " : "\uFFFD";
      ++at;
    }
  }
  return result;
}

// FNV-1a: unlike std::hash, it is the same in every build, so its values may be saved.
std::uint64_t hash_bytes(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return hash;
}

}  // namespace warpgauge
