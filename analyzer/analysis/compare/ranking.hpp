#pragma once

#include "analysis/kernel/report.hpp"

namespace warpgauge {

enum class RankBy { kernel, operation, range };
inline const Strings rank_by_names{"kernel", "operator", "range"};

// Where time goes, and how much of it can be won back. Times are nanoseconds.
struct RankedRow {
  enum class Kind { kernels, copies, program };
  Kind kind = Kind::kernels;
  std::string name;
  std::uint64_t calls = 0, timed_calls = 0;
  double total = 0;
  std::optional<double> headroom, recoverable;
  double unmeasured = 0;  // the part of the total that has no floor
  std::string cause;

  // These are of the part that has the most to win.
  std::optional<KernelShape> shape;
  const Origin* origin = nullptr;
  Strings ranges;
  const LaunchReport* launch = nullptr;
  const ProgramFinding* finding = nullptr;
  std::string command;
  std::size_t other_origins = 0;

  std::vector<RankedRow> jobs;
};

// It refers to the report.
struct Ranking {
  explicit Ranking(const Report& ranked, RankBy grouping = RankBy::kernel);

  [[nodiscard]] double share(const RankedRow& row) const { return whole > 0 ? row.total / whole : 0; }

  const Report& report;
  RankBy by;
  std::vector<RankedRow> rows;  // the most to win first
  std::uint64_t launches = 0, untimed_launches = 0;
  std::size_t kernels = 0;
  double busy = 0;
  std::optional<double> idle, set_up;  // only from an undisturbed run
  double whole = 0;                    // what shares are of: all work, and the idle time
  double to_win_in_kernels = 0, to_win_outside = 0;
  double unmeasured = 0;
};

// "aten::mm (AddmmBackward0)", or else the calling function; or "".
std::string operation_of(const Origin& origin);

// The short names of its kernels, by their mangled ones.
std::map<std::string, std::string> kernel_names(const Report& report);

// Whether a report has so many kernels that it should open on their ranking.
bool opens_on_ranking(const Report& report);

}  // namespace warpgauge
