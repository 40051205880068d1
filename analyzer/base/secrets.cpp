#include "base/secrets.hpp"

#include "base/pattern.hpp"

namespace warpgauge {
namespace {

constexpr std::string_view mask = "***";
constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
constexpr auto none = std::string::npos;

// "--apiKey" becomes "api_key".
std::string snake_case(std::string_view name) {
  std::string words;
  for (std::size_t at = name.find_first_not_of('-'); at < name.size(); ++at) {
    const char c = name[at];
    if (c >= 'A' && c <= 'Z' && at > 0 && name[at - 1] >= 'a' && name[at - 1] <= 'z') words += '_';
    words += c == '-' || c == '.' ? '_' : c;
  }
  return lower(words);
}

bool is_secret(std::string_view name, std::string_view value) {
  constexpr std::size_t longest_count = 7;
  constexpr std::string_view word =
      "(token|secret|passw(or)?d|passphrase|credential|authorization|"
      "(^|_|api|access|secret|private|auth|license|ssh)key|(^|_)(auth|pwd))";
  // Never destroyed, because the C API's `warpgauge_end` may be called from an exit handler.
  static const auto& ends_with_it = *new Pattern(concat(word, '$'));
  static const auto& holds_it = *new Pattern(concat(word, R"(s?(_|\d|$))"));
  // Be stricter about short numbers, which are usually sizes and not secrets: --max-tokens 128, --num-key-value-heads
  // 8.
  const bool is_count = value.size() <= longest_count && parse_number(value);
  return !value.empty() && (is_count ? ends_with_it : holds_it).found_in(snake_case(name));
}

void mask_urls(std::string& text) {
  for (std::size_t start = 0; (start = text.find("://", start)) != none;) {
    start += 3;
    const std::string_view rest = std::string_view(text).substr(start, text.find_first_of(" \"'", start) - start);
    // A password may contain '/' and a path may contain '@', so search beyond the first '/' only if there is a
    // password.
    const std::size_t colon = rest.find(':');
    const std::size_t slash = rest.find('/');
    const bool has_password = colon < slash && !parse_number(rest.substr(colon + 1, slash - colon - 1));
    if (const std::size_t at = rest.substr(0, has_password ? none : slash).rfind('@'); at != none)
      text.replace(start, at, mask);
  }
}

// Finds NAME=VALUE, "NAME": "VALUE" and --NAME VALUE anywhere, since a word can be a script, JSON or a URL.
void mask_values(std::string& text, bool is_script) {
  for (std::size_t at = 0; (at = text.find_first_of(name_characters, at)) != none;) {
    const std::size_t name_start = at;
    at = text.find_first_not_of(name_characters, at);
    const std::size_t sign = at == none ? none : text.find_first_not_of("\"' ", at);
    if (sign == none) return;
    const std::string name = text.substr(name_start, at - name_start);
    const bool assigns = text[sign] == '=' || text[sign] == ':';
    if (!assigns && (name[0] != '-' || text[at] != ' ' || text.compare(sign, 2, "--") == 0)) continue;
    std::size_t start = text.find_first_not_of(' ', assigns ? sign + 1 : at);
    if (start == none) return;
    std::string ends = lower(name) == "authorization" ? "\"'" : " \n\"'&;,}";
    if (text[start] == '"' || text[start] == '\'') {
      ends = text.substr(start++, 1);
    } else if (name_start == 0 && !is_script) {
      ends.clear();  // the shell has split the words already, so all the rest is the value
    }
    const std::size_t size = std::min(text.find_first_of(ends, start), text.size()) - start;
    if (is_secret(name, std::string_view(text).substr(start, size))) text.replace(start, size, mask);
  }
}

bool is_bare_option(const std::string& word) {
  return word.starts_with('-') && word.find_first_not_of(name_characters) == none;
}

}  // namespace

Strings mask_secrets(Strings command) {
  std::string previous;
  for (std::string& word : command) {
    if (is_bare_option(previous) && !word.starts_with("--") && is_secret(previous, word)) word = mask;
    mask_urls(word);
    mask_values(word, is_bare_option(previous) && !previous.starts_with("--") && previous.ends_with('c'));
    previous = word;
  }
  return command;
}

}  // namespace warpgauge
