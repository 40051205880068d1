#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "definitions/catalog.hpp"
#include "view/characters.hpp"

namespace warpgauge {

struct Style {
  std::size_t width = 100;
  bool color = false;
};

enum class Tone { plain, bold, dim, good, warning, error, accent };

Tone tone_of(Severity severity);
std::string bar(double share, std::size_t width);
// A bar chart on one line: a character for each share, and a question mark for a missing one.
std::string columns_of(const std::vector<std::optional<double>>& shares);

// Text for a terminal. Everything written through it is made printable, so that names from a capture stay text.
class Terminal {
 public:
  struct Cell {
    Cell(std::string cell_text, Tone cell_tone = Tone::plain)
        : text(std::move(cell_text)), tone(cell_tone) {}  // NOLINT(*-explicit-*)
    Cell(const char* cell_text) : text(cell_text) {}      // NOLINT(*-explicit-*)
    std::string text;
    Tone tone = Tone::plain;
  };
  using Row = std::vector<Cell>;

  explicit Terminal(Style style) : style_(style) {}

  // The cells one after another, never wrapped.
  void line(const Row& cells = {});
  // Wrapped at spaces; later lines hang below the first one's text, after its label.
  void paragraph(std::size_t indent, const Cell& text, const Cell& label = "");
  void heading(const std::string& title);
  // One letter a column: l or r for its alignment; L for one that is clipped when the table is too wide.
  // `below` is empty, or has a text for each row, which goes on a line below that row. If the row's first L cell is
  // clipped, that line repeats it in full.
  void table(std::size_t indent, std::string_view columns, const std::vector<Row>& rows, const Strings& below = {});
  static Row header(const Strings& titles);

  [[nodiscard]] std::size_t width() const { return style_.width; }
  [[nodiscard]] std::size_t lines() const {
    return static_cast<std::size_t>(std::count(text_.begin(), text_.end(), '\n'));
  }
  std::string take() { return std::move(text_); }

 private:
  void append(std::string_view text, Tone tone);
  void end_line();

  Style style_;
  std::string text_;
};

}  // namespace warpgauge
