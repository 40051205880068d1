#include "run/capture_filter.hpp"

#include "analysis/program/gpu_work.hpp"
#include "capture/name_filter.hpp"
#include "run/launcher/profiler.hpp"

namespace warpgauge {
namespace {

void cannot_tell(Capture& capture, const std::string& what) {
  add_once(capture.problems, {ProblemCode::not_in_capture, concat("The capture does not record ", what, '.'),
                              "Measure again with that option."});
}

bool in_ranges(const Launch& launch, const Selection& selection) {
  OpenRanges open;
  for (const auto& name : launch.nvtx_ranges) open.push_back({"", name});
  return selection.admits(open);
}

void check_ranges_are_known(Capture& capture, const Selection& selection) {
  if (!capture.has_ranges) cannot_tell(capture, "in which NVTX ranges its launches were");
  for (const Strings* filters : {&selection.nvtx_include, &selection.nvtx_exclude}) {
    if (has_text(join(*filters, ""), "@")) cannot_tell(capture, "the domains of its NVTX ranges");
  }
}

void keep_final_launches(Capture& capture) {
  std::map<std::pair<std::int64_t, std::string>, std::uint64_t> last;
  for (const Launch& launch : capture.launches) last[{launch.process, launch.mangled}] = launch.sequence;
  std::erase_if(capture.launches, [&last](const Launch& launch) {
    return last[{launch.process, launch.mangled}] != launch.sequence;
  });
}

}  // namespace

void keep_selected(Capture& capture, const Selection& selection) {
  capture.note_filter(selection);
  capture.picked_by_position = selection.skip > 0 || selection.count > 0 || selection.only_final;
  if (selection.uses_ranges()) check_ranges_are_known(capture, selection);
  if (!selection.from_start) cannot_tell(capture, "which launches were between cudaProfilerStart and cudaProfilerStop");

  const NameFilter wanted(selection);
  std::map<std::string, bool> matches;
  RunResult run;
  auto& passed_over = run.processes.emplace_back().tally.passed_over;
  const auto pass_over = [&passed_over](message::PassedOver reason) { return ++passed_over[reason] > 0; };
  std::uint64_t matched = 0;
  std::erase_if(capture.launches, [&](const Launch& launch) {
    const auto [entry, fresh] = matches.try_emplace(launch.mangled);
    if (fresh) entry->second = wanted.matches(launch.mangled);
    if (!entry->second) return true;
    if (!selection.devices.empty() && !contains(selection.devices, capture.devices[launch.device].ordinal))
      return pass_over(message::PassedOver::on_other_device);
    const bool inside = in_ranges(launch, selection);
    if (launch.repeats > 0 && (!inside || selection.all_launches || selection.only_final))
      cannot_tell(capture, concat("anything of the later launches of ", KernelName(launch.mangled).brief));
    if (!inside) return pass_over(message::PassedOver::outside_saved_ranges);
    if (matched++ < selection.skip) return pass_over(message::PassedOver::skipped_by_count);
    return selection.count > 0 && matched - selection.skip > selection.count;
  });
  if (selection.only_final) keep_final_launches(capture);
  if (!capture.launches.empty() || matches.empty()) return;
  for (const auto& entry : matches) run.kernels_seen.insert(entry.first);
  Selection by_name = selection;
  by_name.nvtx_include.clear();
  capture.problems.push_back(explain_no_match(run, by_name));
}

void choose_in_traces(Capture& capture, const Selection& selection) {
  Selection& traced = capture.traced;
  if (!selection.include.empty() || !selection.exclude.empty())
    std::tie(traced.include, traced.exclude, traced.name_base) =
        std::tie(selection.include, selection.exclude, selection.name_base);
  if (selection.uses_ranges())
    std::tie(traced.nvtx_include, traced.nvtx_exclude) = std::tie(selection.nvtx_include, selection.nvtx_exclude);
  if (!selection.devices.empty()) traced.devices = selection.devices;
  traced.from_start = traced.from_start && selection.from_start;
}

void explain_empty_traces(Capture& capture) {
  constexpr std::size_t most_ranges_named = 40;
  for (const DeviceWork& device : chosen_work(capture.traces, capture.traced)) {
    if (std::any_of(device.work.begin(), device.work.end(), [](const Work& w) { return w.is_kernel() && w.chosen; }))
      return;
  }
  const NameFilter names(capture.traced);
  RunResult run;
  for (const Trace& trace : capture.traces) {
    message::Tally& tally = run.processes.emplace_back().tally;
    std::vector<bool> matches;
    for (const KernelShape& shape : trace.kernels) {
      run.kernels_seen.insert(shape.mangled);
      matches.push_back(names.matches(shape.mangled));
    }
    for (const Event& event : trace.events) {
      if (event.kind == EventKind::kernel && matches[event.subject])
        ++tally.passed_over[message::PassedOver::outside_saved_ranges_or_devices];
      if (event.kind == EventKind::range && tally.nvtx_ranges.size() < most_ranges_named)
        add_once(tally.nvtx_ranges, trace.names[event.subject]);
    }
  }
  add_once(capture.problems, explain_no_match(run, capture.traced));
}

}  // namespace warpgauge
