#include "analysis/source/probed_counts.hpp"

#include "sass/visits.hpp"

namespace warpgauge {

InstructionTable probed_counts(const Catalog& catalog, const Addresses& addresses, const FunctionCode& kernel,
                               std::span<const Decoded> code) {
  InstructionTable table{kernel.module, {kernel.name}};
  for (const char* role : {"executed", "threads", "global_sectors", "global_sectors_ideal", "shared_wavefronts",
                           "shared_wavefronts_ideal"})
    table.columns.push_back(catalog.instruction_counters.at(role));
  std::map<std::uint32_t, std::vector<std::uint64_t>> by_offset;
  const std::vector<Executions> executions = executions_of(addresses, kernel, code);
  for (std::size_t i = 0; i < executions.size(); ++i) {
    const auto [warps, threads] = executions[i];
    if (warps > 0)
      by_offset[kernel.instructions[i].offset] = {
          static_cast<std::uint64_t>(warps), static_cast<std::uint64_t>(threads), 0, 0, 0, 0};
  }
  for (const AccessRecord& access : addresses.accesses) {
    const auto row = by_offset.find(access.offset);
    if (row == by_offset.end() || access.space == Space::local) continue;
    const std::size_t first = access.space == Space::global ? 2 : 4;
    row->second[first] = access.ideal + access.excess;
    row->second[first + 1] = access.ideal;
  }
  for (auto& [offset, values] : by_offset) table.rows.push_back({0, offset, std::move(values)});
  return table;
}

}  // namespace warpgauge
