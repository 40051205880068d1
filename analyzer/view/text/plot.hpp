#pragma once

#include <functional>
#include <string>
#include <vector>

#include "view/text/terminal.hpp"

namespace warpgauge {

// A chart in characters.
class Plot {
 public:
  struct Axis {
    double low = 0, high = 1;
    bool logarithmic = false;
    std::string unit;

    [[nodiscard]] std::vector<double> ticks() const;
    // A tick's label without a unit.
    static std::string number_at(double tick);
    [[nodiscard]] double share_of(double value) const;
    [[nodiscard]] double value_at(double share) const;
  };

  Plot(Axis x, Axis y, std::size_t terminal_width, std::size_t height);

  // Drawn in braille dots, eight to a character.
  void curve(const std::function<double(double)>& y_of_x);
  // A point outside the chart is drawn at its edge.
  void mark(double x, double y, const std::string& symbol);
  void print(Terminal& terminal, std::size_t indent) const;

 private:
  Axis x_, y_;
  std::size_t width_, height_;
  std::vector<unsigned> dots_;
  Strings marks_;
};

}  // namespace warpgauge
