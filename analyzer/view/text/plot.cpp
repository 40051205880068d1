#include "view/text/plot.hpp"

#include <array>
#include <cmath>

#include "analysis/metrics/units.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t label_width = 13;

std::size_t step_of(double share, std::size_t steps) {
  return std::min(steps - 1,
                  static_cast<std::size_t>((share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(steps)));
}

std::string braille(unsigned dots) {
  return {'\xE2', static_cast<char>(0xA0U | dots >> 6U), static_cast<char>(0x80U | (dots & 0x3FU))};
}

}  // namespace

std::vector<double> Plot::Axis::ticks() const {
  if (!logarithmic) return {low, (low + high) / 2, high};
  std::vector<double> found;
  const bool narrow = high < 100 * low;
  for (int power = -12; power <= 24; ++power) {
    const double tick = std::pow(narrow ? 2.0 : 10.0, power);
    if (tick >= low * 0.999 && tick <= high * 1.001) found.push_back(tick);
  }
  return found;
}

std::string Plot::Axis::number_at(double tick) {
  return tick < 1 ? number_text(std::round(tick * 1e6) / 1e6) : format_quantity(tick, "");
}

double Plot::Axis::share_of(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

double Plot::Axis::value_at(double share) const {
  return logarithmic ? low * std::pow(high / low, share) : low + share * (high - low);
}

Plot::Plot(Axis x, Axis y, std::size_t terminal_width, std::size_t height)
    : x_(std::move(x)),
      y_(std::move(y)),
      width_(std::clamp<std::size_t>(terminal_width, 36, 84) - label_width - 7),
      height_(height),
      dots_(width_ * height_),
      marks_(dots_.size()) {}

void Plot::curve(const std::function<double(double)>& y_of_x) {
  constexpr std::array<std::array<unsigned, 4>, 2> bits{{{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}}};
  for (std::size_t x = 0; x < 2 * width_; ++x) {
    const double share =
        y_.share_of(y_of_x(x_.value_at((static_cast<double>(x) + 0.5) / static_cast<double>(2 * width_))));
    if (!(share >= 0 && share <= 1)) continue;
    const std::size_t y = step_of(share, 4 * height_);
    dots_[y / 4 * width_ + x / 2] |= bits[x % 2][y % 4];
  }
}

void Plot::mark(double x, double y, const std::string& symbol) {
  marks_[step_of(y_.share_of(y), height_) * width_ + step_of(x_.share_of(x), width_)] = symbol;
}

void Plot::print(Terminal& terminal, std::size_t indent) const {
  Strings labels(height_);
  for (const double tick : y_.ticks()) labels[step_of(y_.share_of(tick), height_)] = format_quantity(tick, y_.unit);
  for (std::size_t y = height_; y-- > 0;) {
    const std::string label = clipped(labels[y], label_width);
    Terminal::Row row{
        {concat(std::string(indent + label_width - display_width(label), ' '), label, label.empty() ? " │" : " ┤"),
         Tone::dim}};
    for (std::size_t at = y * width_; at < (y + 1) * width_; ++at) {
      const Tone tone = marks_[at].empty() ? Tone::plain : Tone::warning;
      if (row.back().tone != tone) row.emplace_back("", tone);
      row.back().text += !marks_[at].empty() ? marks_[at] : (dots_[at] != 0 ? braille(dots_[at]) : " ");
    }
    terminal.line(row);
  }
  Strings rule(width_, "─");
  std::string numbers;
  for (const double tick : x_.ticks()) {
    const std::size_t column = step_of(x_.share_of(tick), width_);
    if (column < numbers.size()) continue;
    rule[column] = "┬";
    numbers.resize(column, ' ');
    numbers += Axis::number_at(tick) + " ";
  }
  const std::string margin(indent + label_width + 1, ' ');
  terminal.line({{concat(margin, "└", join(rule, "")), Tone::dim}});
  terminal.line({{concat(margin, " ", numbers), Tone::dim}});
  terminal.line({{concat(margin, " ", x_.unit), Tone::dim}});
}

}  // namespace warpgauge
