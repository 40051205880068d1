#include "analysis/source/register_pressure.hpp"

#include "sass/live_registers.hpp"

namespace warpgauge {
namespace {

// The largest groups of the registers that `writers` computed, by opcode and source line.
std::string origins_text(const Listing& code, const std::vector<std::size_t>& writers, std::size_t peak_row,
                         std::size_t peak) {
  constexpr std::size_t most_groups = 4;
  constexpr std::size_t smallest_group_in = 20;  // a smaller group than one in so many is not worth naming
  std::map<std::string, std::size_t> counts;
  for (const std::size_t row : writers) {
    const std::string place = code.rows[row].place ? " at " + code.place_text(row, peak_row) : "";
    ++counts[concat(code.rows[row].decoded.opcode, place)];
  }
  std::vector<std::pair<std::string, std::size_t>> groups(counts.begin(), counts.end());
  std::stable_sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  Strings parts;
  std::size_t others = peak;
  for (const auto& [origin, count] : groups) {
    if (parts.size() == most_groups || count < 2 || count * smallest_group_in < peak) break;
    parts.push_back(concat(count, " from ", origin));
    others -= count;
  }
  if (parts.empty()) return "";
  return concat(": ", join(parts, ", "), others > 0 ? ", and " + counted(others, "other") : "");
}

}  // namespace

RegisterPressure::RegisterPressure(const Listing& code) : by_line(code.lines.size()) {
  for (const FunctionCode* function : code.functions) {
    const std::size_t first = by_row.size();
    const LiveRegisters live(*function, code.decoded(*function));
    for (std::size_t at = 0; at < function->instructions.size(); ++at) {
      by_row.push_back(live.count_at(at));
      if (const Listing::Row& row = code.rows[first + at]; row.place)
        by_line[row.line] = std::max(by_line[row.line], by_row.back());
    }
    const auto most = std::max_element(by_row.begin() + static_cast<std::ptrdiff_t>(first), by_row.end());
    if (most == by_row.end() || *most <= peak) continue;
    peak = *most;
    const auto peak_row = static_cast<std::size_t>(most - by_row.begin());
    std::vector<std::size_t> writers = live.writers_at(peak_row - first);
    for (std::size_t& writer : writers) writer += first;
    peak_text = concat("At most ", counted(peak, "register"), peak == 1 ? " is" : " are", " live, at ",
                       code.place_text(peak_row), origins_text(code, writers, peak_row, peak), '.');
  }
}

}  // namespace warpgauge
