#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warpgauge {

// docs/messages.md gives the cause and the remedy of each, and a test compares that page with `problem_table`.
enum class ProblemCode {
  no_gpu,
  no_cupti,
  counters_forbidden,
  counters_busy,
  cupti_in_use,
  no_match,
  not_in_capture,
  block_open,
  bad_input,
  cannot_measure,
  green_context,
  cannot_replay,
  no_room,
  timeout,
  thread_stuck,
  stream_capture,
  unseen_launches,
  launch_refused,
  kernel_failed,
  lost,
  interrupted,
  time_budget,
  runs_differ,
  no_samples,
  no_instruction_counts,
  pass_lost,
  no_value,
  program_stopped,
  call_failed,
  unclassified,
};

enum class ProblemEffect { nothing_measured, launch_skipped, incomplete };

struct ProblemKind {
  ProblemCode code;
  const char* name;  // as written in reports and captures
  ProblemEffect effect;
};
const std::vector<ProblemKind>& problem_table();

const char* name_of(ProblemCode code);
// Returns `unclassified` for a name that this release does not know.
ProblemCode problem_code_named(std::string_view name);

// Why something was not measured.
struct Problem {
  ProblemCode code = ProblemCode::unclassified;
  std::string detail, remedy;  // whole sentences; there may be no remedy

  // For an error that ends a command before anything has run.
  static Problem of(const Error& error);

  [[nodiscard]] std::string text() const { return remedy.empty() ? detail : concat(detail, ' ', remedy); }
  bool operator==(const Problem&) const = default;
};
using Problems = std::vector<Problem>;

// The texts of problems or of notes.
template <class Item>
Strings texts_of(const std::vector<Item>& items) {
  Strings texts;
  for (const Item& item : items) texts.push_back(item.text());
  return texts;
}

}  // namespace warpgauge
