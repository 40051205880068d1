#include "view/program/program.hpp"

#include "analysis/metrics/units.hpp"

namespace warpgauge {

std::string busy_and_idle_text(const ProgramReport& program) {
  const double busy = program.time("program_busy").value_or(0);
  const std::optional<double> idle = program.time("program_idle");
  if (!idle) return concat("The GPU worked for ", format_time(busy), "; its idle time was not recorded.");
  return concat("From its first work to its last, the GPU worked for ", format_time(busy), " and was idle for ",
                format_time(*idle), " (", format_quantity(busy + *idle > 0 ? *idle / (busy + *idle) : 0, "share"),
                ").");
}

std::string set_up_note(double set_up) {
  return concat(format_time(set_up),
                " of gaps before kernels first ran count as set-up, and are left out. To see only steady "
                "work, mark it with an NVTX range and give --nvtx-include.");
}

std::string stake_text(const ProgramFinding& finding) {
  return concat("about ", format_time(finding.at_stake), " at stake");
}

std::string fused_text(const Origin* origin) {
  if (origin == nullptr || origin->fused.size() < 2) return "";
  Strings parts;
  for (const Origin::Fused& fused : origin->fused)
    parts.push_back(concat(fused.operation, " (", line_of({.file = fused.file, .line = fused.line}), ')'));
  return join(parts, ", ");
}

std::string origin_text(const RankedRow& row) {
  Strings parts;
  if (const Origin* origin = row.origin) {
    parts = {line_of(*origin), operation_of(*origin), origin->input_shapes};
    std::erase_if(parts, [&row](const std::string& part) { return part.empty() || part == row.name; });
    if (!origin->module.empty() && row.name != origin->module && row.name != concat(origin->model, '.', origin->module))
      parts.push_back("in module " + origin->module);
  }
  if (!row.ranges.empty() && (row.origin == nullptr || row.origin->operation.empty()))
    parts.push_back((parts.empty() ? "the range " : "in ") + join(row.ranges, "/"));
  if (row.other_origins > 0 && !parts.empty()) parts.emplace_back("and elsewhere");
  return join(parts, " ");
}

}  // namespace warpgauge
