#include "view/text/terminal.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace warpgauge {
namespace {

constexpr std::size_t gap = 2;
constexpr std::size_t narrowest_clipped = 8;

}  // namespace

Tone tone_of(Severity severity) {
  if (severity == Severity::info) return Tone::accent;
  return severity == Severity::warning ? Tone::warning : Tone::error;
}

std::string bar(double share, std::size_t width) {
  constexpr auto eighths = std::to_array<std::string_view>({"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"});
  const auto filled =
      static_cast<std::size_t>(std::lround((share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(width * 8)));
  std::string text;
  for (std::size_t i = 0; i < filled / 8; ++i) text += "█";
  text += eighths[filled % 8];
  for (std::size_t i = (filled + 7) / 8; i < width; ++i) text += "·";
  return text;
}

std::string columns_of(const std::vector<std::optional<double>>& shares) {
  constexpr auto eighths = std::to_array<std::string_view>({"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
  constexpr double least_shown = 0.02;
  std::string text;
  for (const auto& share : shares) {
    const double height = share > least_shown ? std::clamp(std::round(*share * 8), 1.0, 8.0) : 0;
    text += share ? eighths[static_cast<std::size_t>(height)] : "?";
  }
  return text;
}

void Terminal::append(std::string_view text, Tone tone) {
  constexpr auto codes = std::to_array<std::string_view>({"", "1", "2", "32", "1;33", "1;31", "36"});
  const bool colored = style_.color && tone != Tone::plain && !text.empty();
  if (colored) text_ += concat("\x1b[", codes[static_cast<std::size_t>(tone)], 'm');
  text_ += printable(text);
  if (colored) text_ += "\x1b[0m";
}

void Terminal::end_line() {
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
}

void Terminal::line(const Row& cells) {
  for (const Cell& cell : cells) append(cell.text, cell.tone);
  end_line();
}

void Terminal::paragraph(std::size_t indent, const Cell& text, const Cell& label) {
  const std::size_t label_width = display_width(label.text);
  const std::size_t hang = label_width * 3 < style_.width ? indent + label_width : indent + gap;
  text_.append(indent, ' ');
  append(label.text, label.tone);
  std::size_t column = indent + label_width;
  for (std::string_view rest = text.text;; column = hang) {
    std::size_t end = bytes_of_first(rest, std::max(style_.width, column + narrowest_clipped) - column);
    if (const std::size_t space = rest.rfind(' ', end); end < rest.size())
      end = space != std::string_view::npos ? space : rest.find(' ');
    append(rest.substr(0, end), text.tone);
    end_line();
    if (end >= rest.size()) return;
    rest.remove_prefix(end + 1);
    text_.append(hang, ' ');
  }
}

void Terminal::heading(const std::string& title) {
  const std::string shown = clipped(printable(title), style_.width - 4);
  std::string rule = " ";
  for (std::size_t i = display_width(shown) + 4; i < style_.width; ++i) rule += "─";
  line();
  line({{"── ", Tone::dim}, {shown, Tone::bold}, {rule, Tone::dim}});
}

Terminal::Row Terminal::header(const Strings& titles) {
  Row row;
  for (const auto& title : titles) row.emplace_back(title, Tone::dim);
  return row;
}

void Terminal::table(std::size_t indent, std::string_view columns, const std::vector<Row>& rows, const Strings& below) {
  std::vector<std::size_t> widths(columns.size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(row[i].text));
  }
  const auto total = [&] {
    return std::accumulate(widths.begin(), widths.end(), indent,
                           [](std::size_t sum, std::size_t w) { return sum + w + (w > 0 ? gap : 0); }) -
           gap;
  };
  for (std::size_t i = 0; i < columns.size(); ++i)
    widths[i] = columns[i] == 'L' ? std::min(widths[i], style_.width) : widths[i];
  while (!rows.empty() && total() > style_.width) {
    std::size_t* widest = nullptr;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i] == 'L' && widths[i] > narrowest_clipped && (widest == nullptr || widths[i] > *widest))
        widest = &widths[i];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  const std::size_t name_column = columns.find('L');
  std::set<std::string_view> names;
  for (const Row& row : rows) {
    if (name_column < row.size()) names.insert(row[name_column].text);
  }
  for (const Row& row : rows) {
    text_.append(indent, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string text =
          i == name_column ? clipped_apart(row[i].text, widths[i], names) : clipped(row[i].text, widths[i]);
      const std::size_t padding = widths[i] - display_width(text);
      text_.append(columns[i] == 'r' ? padding : 0, ' ');
      append(text, row[i].tone);
      text_.append((columns[i] == 'r' ? 0 : padding) + gap, ' ');
    }
    end_line();
    if (below.empty()) continue;
    constexpr std::size_t hang = 9;
    std::string more = below.at(static_cast<std::size_t>(&row - rows.data()));
    if (const std::string& name = row.at(name_column).text; display_width(name) > widths[name_column])
      more = concat(name, more.empty() ? "" : " from ", more);
    if (!more.empty()) line({std::string(hang, ' '), {clipped(more, style_.width - hang), Tone::dim}});
  }
}

}  // namespace warpgauge
