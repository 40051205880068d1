#pragma once

#include "analysis/compare/remedies.hpp"

namespace warpgauge {

enum class RankBy { kernel, operation, range, module };
inline const Strings rank_by_names{"kernel", "operator", "range", "module"};

// One row of the ranking: where time is spent, and how much of it optimisation could recover. Times are in nanoseconds.
// A kernel's "floor" is the time that a well-written kernel would need for the same work, and its "headroom" is its
// duration divided by that floor.
struct RankedRow {
  enum class Kind { kernels, copies, program };
  Kind kind = Kind::kernels;
  std::string name;
  std::uint64_t calls = 0, timed_calls = 0;
  double total = 0;
  std::optional<double> headroom, recoverable;
  double unmeasured = 0;  // the part of `total` for which no floor is known
  std::string cause;
  std::optional<double> cause_ns;  // the part of `recoverable` that the time accounts give to that cause

  // A row can merge several parts. These fields describe the part with the most recoverable time.
  std::optional<KernelShape> shape;
  const Origin* origin = nullptr;
  Strings ranges;
  const LaunchReport* launch = nullptr;
  const ProgramFinding* finding = nullptr;
  const Rule* remedy = nullptr;        // if a change to the program, and not to the kernel, is the way to save the time
  const Work* first_launch = nullptr;  // in the trace, if there is one
  std::size_t other_origins = 0;

  std::vector<RankedRow> jobs;
};

// Kernels, copies and idle time, ranked by recoverable time. The report must outlive this object.
struct Ranking {
  explicit Ranking(const Report& ranked, RankBy grouping = RankBy::kernel);

  [[nodiscard]] double share(const RankedRow& row) const { return whole > 0 ? row.total / whole : 0; }

  const Report& report;
  RankBy by;
  std::vector<RankedRow> rows;   // the most recoverable time first
  std::vector<Remedy> remedies;  // the largest saving first
  std::uint64_t launches = 0, untimed_launches = 0;
  std::map<std::string, std::string> names;  // see `kernel_names`
  double busy = 0;
  std::optional<double> idle, set_up;  // unknown in a trace that is `disturbed`
  double whole = 0;                    // the denominator of `share`: all GPU work plus idle time
  double to_win_in_kernels = 0, to_win_outside = 0;
  double unmeasured = 0;
  double overhead = 0;                      // of measuring, which was taken out of the times
  double assumed_waits = 0, uncertain = 0;  // see Trace
  double filtered_out = 0;                  // the time of the traced kernels that -k or --exclude left without a row
};

// The PyTorch operator, as in "aten::mm (AddmmBackward0)", or else the calling function. Returns "" if both are
// unknown.
std::string operation_of(const Origin& origin);

// Maps the mangled name of each kernel in the report to a short name for display.
std::map<std::string, std::string> kernel_names(const Report& report);

// Whether the report should start with the ranking, because it has a trace or more than a few kernels. A trace cannot
// be ranked from only some of its measured launches.
bool opens_on_ranking(const Report& report);

}  // namespace warpgauge
