#include "run/backward_lines.hpp"

#include "unit/catch.hpp"

using namespace warpgauge;

namespace {

using Lines = std::vector<std::uint32_t>;  // 0 for none

Lines filled(const Lines& lines) {
  Trace launches;
  for (std::uint32_t line = 0; line < 5; ++line)
    launches.origins.push_back({.backward = "MmBackward0", .file = line > 0 ? "model.py" : "", .line = line});
  for (const std::uint32_t line : lines) launches.events.push_back({.origin = line + 1});
  fill_first_backward_pass(launches);
  Lines found;
  for (const Event& launch : launches.events) found.push_back(launches.origins[launch.origin - 1].line);
  return found;
}

}  // namespace

TEST_CASE("A backward pass whose forward pass was not seen, or only its end, gets the lines of the next") {
  CHECK(filled({0, 0, 0, 3, 2, 1}) == Lines{3, 2, 1, 3, 2, 1});
  CHECK(filled({0, 0, 2, 1, 2, 1, 2}) == Lines{2, 1, 2, 1, 2, 1, 2});
  CHECK(filled({3, 0, 0, 3, 2, 1}) == Lines{3, 2, 1, 3, 2, 1});
}

TEST_CASE("A backward pass gets no lines from passes that are cut short or do not repeat") {
  for (const Lines& lines : {Lines{0, 0}, Lines{4, 3, 0, 0, 4, 3}, Lines{3, 0, 4, 2}, Lines{1, 2, 3}})
    CHECK(filled(lines) == lines);
}
