#pragma once

// What the formats show of a ranking.

#include <span>

#include "analysis/compare/ranking.hpp"

namespace warpgauge {

// Three sentences: the GPU's time, the floor of the whole, and what to fix first. None without rows.
Strings headlines_of(const Ranking& ranking);
// What the figures leave out.
Strings notes_of(const Ranking& ranking);
// One row that stands for those that a table has no room for.
RankedRow sum_of_rows(std::span<const RankedRow> rows);

// A row for people: the time to save, the total, its share, the calls and the headroom. "n/a" was not measured, and ""
// does not apply.
Strings figures_of(const Ranking& ranking, const RankedRow& row);

// A row for programs. Times are whole nanoseconds.
struct RankedRecord {
  RankedRecord(const Ranking& ranking, const RankedRow& row);

  std::string kind;  // "copy", "program", or what the kernels are grouped by
  std::optional<double> total, share, recoverable;
  Origin origin;
  std::string operation;  // the forward operator, or else the backward one
};

// A remedy for people.
struct RemedyView {
  RemedyView(const Ranking& ranking, const Remedy& remedy);

  std::string saving;  // "saves about 1.2 ms, 22%"
  std::string place;   // its origin
  Strings kernels;     // their short names
};

// With the cause's own time, where that is only a part of what the row can win: "760 us narrow accesses".
std::string cause_text(const RankedRow& row);

}  // namespace warpgauge
