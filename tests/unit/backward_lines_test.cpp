#include "run/backward_lines.hpp"

#include "protocol/messages.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

using LineNumbers = std::vector<std::uint32_t>;  // 0 for none

LineNumbers lines_after_filling(const LineNumbers& lines, std::size_t selected = SIZE_MAX) {
  Trace launches;
  for (std::uint32_t line = 0; line < 5; ++line)
    launches.origins.push_back({.backward = "MmBackward0", .file = line > 0 ? "model.py" : "", .line = line});
  for (const std::uint32_t line : lines) launches.events.push_back({.origin = line + 1});
  for (std::size_t i = selected; i < lines.size(); ++i)
    launches.events[i].track = message::OriginsPart::outside_selection;
  fill_first_backward_pass(launches);
  LineNumbers found;
  for (const Event& launch : launches.events) found.push_back(launches.origins[launch.origin - 1].line);
  return found;
}

}  // namespace

TEST_CASE("A backward pass whose forward pass was not seen, or only its end, gets the lines of the next") {
  CHECK(lines_after_filling({0, 0, 0, 3, 2, 1}) == LineNumbers{3, 2, 1, 3, 2, 1});
  CHECK(lines_after_filling({0, 0, 2, 1, 2, 1, 2}) == LineNumbers{2, 1, 2, 1, 2, 1, 2});
  CHECK(lines_after_filling({3, 0, 0, 3, 2, 1}) == LineNumbers{3, 2, 1, 3, 2, 1});
}

TEST_CASE("A backward pass gets no lines from passes that are cut short or do not repeat") {
  for (const LineNumbers& lines :
       {LineNumbers{0, 0}, LineNumbers{4, 3, 0, 0, 4, 3}, LineNumbers{3, 0, 4, 2}, LineNumbers{1, 2, 3}})
    CHECK(lines_after_filling(lines) == lines);
}

TEST_CASE("A single selected backward pass gets the lines of later ones, but not those of another model") {
  CHECK(lines_after_filling({0, 0, 2, 1, 2, 1}, 2) == LineNumbers{2, 1, 2, 1, 2, 1});
  CHECK(lines_after_filling({0, 0, 4, 3, 2, 1}, 2) == LineNumbers{2, 1, 4, 3, 2, 1});
  CHECK(lines_after_filling({0, 0, 4, 3}, 2) == LineNumbers{0, 0, 4, 3});
}
