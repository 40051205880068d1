#include "view/text/markdown_parts.hpp"

namespace warpgauge::markdown {

// Special characters become HTML entities: unlike backslashes, those also work in a table's cell, and prevent links and
// mentions.
std::string escaped(std::string_view text) {
  std::string result;
  const std::string clean = printable(text);
  for (std::size_t at = 0; at < clean.size(); ++at) {
    const auto is_word = [&clean](std::size_t i) {
      return i < clean.size() && std::isalnum(static_cast<unsigned char>(clean[i])) != 0;
    };
    const char c = clean[at];
    const bool inside_word = at > 0 && is_word(at - 1) && is_word(at + 1);
    const bool special = contains(std::string_view("\\`*[]<>|&#~$!@"), c) || (c == '_' && !inside_word) ||
                         clean.compare(at, 3, "://") == 0;
    result += special ? concat("&#", static_cast<int>(c), ';') : std::string(1, c);
  }
  return result;
}

std::string table(const Strings& header, const std::vector<Strings>& rows) {
  if (rows.empty()) return "";
  std::string text = concat("\n| ", join(header, " | "), " |\n|", join(Strings(header.size(), "---"), "|"), "|\n");
  for (const Strings& row : rows) {
    for (const auto& cell : row) text += concat("| ", escaped(cell), ' ');
    text += "|\n";
  }
  return text;
}

std::string bullets(const Strings& items, const std::string& label) {
  std::string text = items.empty() ? "" : "\n";
  for (const auto& item : items) text += concat("- ", label, escaped(item), '\n');
  return text;
}

// Indented, because a line could close a fenced block.
std::string code_block(const std::string& title, const Strings& lines) {
  std::string text = lines.empty() ? "" : concat('\n', title, "\n\n");
  for (const auto& line : lines) text += concat("    ", printable(line), '\n');
  return text;
}

}  // namespace warpgauge::markdown
