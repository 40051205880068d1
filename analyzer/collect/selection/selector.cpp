#include "collect/selection/selector.hpp"

#include <algorithm>

namespace warpgauge {

using message::PassedOver;

Selector::Selector(Selection selection, const NvtxRanges& ranges)
    : selection_(std::move(selection)),
      ranges_(ranges),
      names_(selection_),
      profiling_(!selection_.waits_for_start()) {}

void Selector::follow_trace(const std::optional<std::vector<Pick>>& picks) {
  follows_trace_ = true;
  has_picks_ = picks.has_value();
  for (const Pick& pick : picks.value_or(std::vector<Pick>())) kinds_[pick.shape].picked = pick.launches;
}

bool Selector::name_matches(const std::string& mangled) const { return names_.matches(mangled); }

void Selector::timer_was_read() {
  if (launched_since_reading_) ++timer_readings_;
  launched_since_reading_ = false;
}

bool Selector::in_scope(const Candidate& candidate, Launch& launch) {
  const auto pass_over = [this](PassedOver reason) {
    ++tally_.passed_over[reason];
    return false;
  };
  if (!selection_.devices.empty() && !contains(selection_.devices, candidate.device))
    return pass_over(PassedOver::on_other_device);
  if (!profiling_ && selection_.waits_for_start()) return pass_over(PassedOver::profiler_stopped);

  const NvtxRanges::Around around = ranges_.around_this_thread();
  NvtxRanges::Open open = around.open;
  if (candidate.captured_in != nullptr && !follows_trace_) {
    // Add the ranges that were open during the capture, except those that are still open.
    const NvtxRanges::Open& then = *candidate.captured_in;
    open.insert(open.end(), std::mismatch(then.begin(), then.end(), around.open.begin(), around.open.end()).first,
                then.end());
  }
  if (!selection_.nvtx_include.empty() && !any_filter_matches(selection_.nvtx_include, open))
    return pass_over(PassedOver::outside_included_ranges);
  if (any_filter_matches(selection_.nvtx_exclude, open)) return pass_over(PassedOver::in_excluded_range);
  for (const auto& range : open) launch.nvtx_ranges.push_back(range.name);
  if (around.borrowed && !selection_.nvtx_include.empty() && !follows_trace_) {
    launch.notes.push_back({NoteCode::borrowed_range,
                            "Its NVTX range was pushed on another thread, and was open when this thread launched it."});
  }
  return true;
}

// A server, or a model whose inputs grow, makes new shapes without end.
bool Selector::may_measure_another(const std::string& mangled) {
  constexpr std::uint64_t most_in_all = 512;
  constexpr std::uint64_t most_of_a_kernel = 32;
  return selected_ < most_in_all && measured_of_kernel_[mangled]++ < most_of_a_kernel;
}

bool Selector::is_wanted(const Candidate& candidate, Kind& kind, const Launch& launch, const Position& position) {
  if (has_picks_) return contains(kind.picked, launch.like_before);
  if (selection_.only_final) {
    // An autotuner that cached its choice in the listing run reads no timers in this one.
    const auto target = selection_.final_launches.find(candidate.mangled);
    return target != selection_.final_launches.end() && position.launch == target->second.launch &&
           (timer_readings_ == 0 || timer_readings_ >= target->second.timer_readings);
  }
  if (selection_.count != 0 || selection_.all_launches) return true;
  const std::string inputs = candidate.origin != nullptr ? candidate.origin->input_shapes : "";
  Firsts& firsts = kind.firsts[{candidate.code, candidate.device, inputs}];
  const ArgumentSets::Match match = firsts.sets.add(candidate.scalars);
  if (!firsts.sequences.contains(match.set) && follows_trace_ && !may_measure_another(candidate.mangled)) return false;
  const auto [first, fresh] = firsts.sequences.try_emplace(match.set, selected_);
  if (fresh) return true;
  ++tally_.repeats[first->second];
  if (!match.is_exact) ++tally_.unlike_repeats[first->second];
  return false;
}

std::optional<Launch> Selector::select(const Candidate& candidate) {
  Launch launch;
  const auto shape_of_candidate = [&candidate] {
    return KernelShape{candidate.mangled, candidate.grid, candidate.block, candidate.dynamic_shared};
  };
  if (exhausted() || !in_scope(candidate, launch)) {
    if (candidate.origin != nullptr && !candidate.origin->backward.empty()) {
      origins_.add({.subject = origins_.kernel(shape_of_candidate()),
                    .track = message::OriginsPart::outside_selection,
                    .origin = origins_.origin(*candidate.origin)});
    }
    return std::nullopt;
  }

  launched_since_reading_ = true;
  message::KernelTally& kernel = tally_.matching[candidate.mangled];
  const bool same_stretch = kernel.launches > 0 && kernel.last.timer_readings == timer_readings_;
  kernel.last = {timer_readings_, same_stretch ? kernel.last.launch + 1 : 0};
  launch.occurrence = kernel.launches++;
  if (matched_++ < selection_.skip) {
    ++tally_.passed_over[PassedOver::skipped_by_count];
    return std::nullopt;
  }

  const KernelShape shape = shape_of_candidate();
  Kind& kind = kinds_[shape];
  launch.like_before = kind.launches++;
  if (candidate.origin != nullptr)
    origins_.add({.subject = origins_.kernel(shape), .origin = origins_.origin(*candidate.origin)});
  if (!is_wanted(candidate, kind, launch, kernel.last)) return std::nullopt;
  launch.sequence = selected_++;
  launch.mangled = candidate.mangled;
  launch.scalars = candidate.scalars;
  std::vector<std::uint64_t>& codes = kind.codes[candidate.device];
  add_once(codes, candidate.code);
  launch.code = static_cast<std::uint32_t>(std::find(codes.begin(), codes.end(), candidate.code) - codes.begin());
  launch.device = static_cast<std::uint32_t>(candidate.device);
  launch.grid = candidate.grid;
  launch.block = candidate.block;
  launch.dynamic_shared = candidate.dynamic_shared;
  return launch;
}

void Selector::forget(std::uint64_t sequence) {
  for (auto& [shape, kind] : kinds_) {
    for (auto& [key, firsts] : kind.firsts)
      std::erase_if(firsts.sequences, [sequence](const auto& entry) { return entry.second == sequence; });
  }
}

std::optional<message::OriginsPart> Selector::take_origins() {
  return origins_.has_events() ? std::optional(message::OriginsPart{origins_.take()}) : std::nullopt;
}

message::Tally Selector::tally() const {
  message::Tally tally = tally_;
  tally.nvtx_ranges = ranges_.names_seen();
  return tally;
}

}  // namespace warpgauge
