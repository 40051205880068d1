#include "capture/problem.hpp"

#include <algorithm>

namespace warpgauge {

const std::vector<ProblemKind>& problem_table() {
  using enum ProblemCode;
  using enum ProblemEffect;
  // Never destroyed, since a collector can report a problem while its process exits.
  static const auto& table = *new std::vector<ProblemKind>{
      {no_gpu, "no-gpu", nothing_measured},
      {no_cupti, "no-cupti", nothing_measured},
      {counters_forbidden, "counters-forbidden", nothing_measured},
      {counters_busy, "counters-busy", nothing_measured},
      {cupti_in_use, "cupti-in-use", nothing_measured},
      {no_match, "no-match", nothing_measured},
      {not_in_capture, "not-in-capture", nothing_measured},
      {block_open, "block-open", nothing_measured},
      {bad_input, "bad-input", nothing_measured},
      {cannot_measure, "cannot-measure", nothing_measured},
      {green_context, "green-context", nothing_measured},
      {cannot_replay, "cannot-replay", launch_skipped},
      {no_room, "no-room", launch_skipped},
      {timeout, "timeout", launch_skipped},
      {thread_stuck, "thread-stuck", launch_skipped},
      {stream_capture, "stream-capture", launch_skipped},
      {unseen_launches, "unseen-launches", launch_skipped},
      {launch_refused, "launch-refused", launch_skipped},
      {kernel_failed, "kernel-failed", launch_skipped},
      {lost, "lost", incomplete},
      {interrupted, "interrupted", incomplete},
      {time_budget, "time-budget", incomplete},
      {runs_differ, "runs-differ", incomplete},
      {no_samples, "no-samples", incomplete},
      {no_instruction_counts, "no-instruction-counts", incomplete},
      {pass_lost, "pass-lost", incomplete},
      {no_value, "no-value", incomplete},
      {program_stopped, "program-stopped", incomplete},
      {call_failed, "call-failed", incomplete},
      {unclassified, "unclassified", incomplete},
  };
  return table;
}

const char* name_of(ProblemCode code) { return problem_table().at(static_cast<std::size_t>(code)).name; }

ProblemCode problem_code_named(std::string_view name) {
  for (const ProblemKind& kind : problem_table()) {
    if (kind.name == name) return kind.code;
  }
  return ProblemCode::unclassified;
}

Problem Problem::of(const Error& error) {
  return {error.code() == ExitCode::bad_input ? ProblemCode::bad_input : ProblemCode::cannot_measure, error.what(), ""};
}

}  // namespace warpgauge
