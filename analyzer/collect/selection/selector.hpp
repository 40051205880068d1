#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "capture/name_filter.hpp"
#include "collect/selection/nvtx_ranges.hpp"
#include "collect/selection/trace_builder.hpp"
#include "protocol/messages.hpp"

namespace warpgauge {

// Chooses the launches to measure, within one process. Not thread-safe.
class Selector {
 public:
  struct Candidate {
    const std::string& mangled;
    std::uint64_t code;  // tells apart kernels of one name, such as an autotuner's variants
    int device;
    Dim3 grid, block;
    std::uint64_t dynamic_shared;
    const NvtxRanges::Open* captured_in = nullptr;  // of a graph's node
    const Origin* origin = nullptr;
    Scalars scalars{};
  };

  Selector(Selection selection, const NvtxRanges& ranges);

  // Counts launches as a trace does, which knows only the ranges around a graph's launch. With picks, only those are
  // selected.
  void follow_trace(const std::optional<std::vector<Pick>>& picks);

  // Costly: call it once a kernel.
  [[nodiscard]] bool name_matches(const std::string& mangled) const;
  // Call it for each launch whose name matches. If the launch is selected, returns the start of its record.
  std::optional<Launch> select(const Candidate& candidate);
  // Lets a later launch of the same kernel and shape stand in for one that could not be measured.
  void forget(std::uint64_t sequence);

  void set_profiling(bool on) { profiling_ = on; }
  void timer_was_read();

  [[nodiscard]] bool exhausted() const { return selection_.count != 0 && selected_ >= selection_.count; }
  [[nodiscard]] message::Tally tally() const;

  // Of the matching launches since the last call, if there were any.
  std::optional<message::OriginsPart> take_origins();

 private:
  // For each set of arguments, the sequence of the measured launch that represents the later ones.
  struct Firsts {
    ArgumentSets sets;
    std::map<std::size_t, std::uint64_t> sequences;
  };
  struct Kind {
    std::uint64_t launches = 0;
    std::vector<std::uint64_t> picked;
    std::map<int, std::vector<std::uint64_t>> codes;  // by device, in order of appearance
    // By code, device and what an operator was given.
    std::map<std::tuple<std::uint64_t, int, std::string>, Firsts> firsts;
  };

  bool may_measure_another(const std::string& mangled);
  bool is_wanted(const Candidate& candidate, Kind& kind, const Launch& launch, const Position& position);
  bool in_scope(const Candidate& candidate, Launch& launch);

  Selection selection_;
  const NvtxRanges& ranges_;
  NameFilter names_;
  bool profiling_;
  std::uint64_t matched_ = 0;
  std::uint64_t selected_ = 0;
  std::uint64_t timer_readings_ = 0;
  bool launched_since_reading_ = false;
  bool follows_trace_ = false, has_picks_ = false;
  std::map<KernelShape, Kind> kinds_;
  std::map<std::string, std::uint64_t> measured_of_kernel_;  // only while following a trace
  TraceBuilder origins_;
  message::Tally tally_;
};

}  // namespace warpgauge
