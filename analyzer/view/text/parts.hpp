#pragma once

// The parts that several text reports print.

#include "analysis/compare/comparison.hpp"
#include "analysis/compare/ranking.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

// "warpgauge: WHAT on DEVICES", and the notes on the run.
void print_run(Terminal& terminal, const Report& report, const std::string& what);
void print_finding(Terminal& terminal, const Finding& finding);
Tone tone_of(const KernelChange& change);
// The figures and the findings that changed.
void print_reasons(Terminal& terminal, const KernelChange& change);
void print_program_finding(Terminal& terminal, const ProgramFinding& finding);
void print_ranking(Terminal& terminal, const Ranking& ranking, std::size_t most_rows);
void print_sections(Terminal& terminal, const Report& report, const LaunchReport& launch, bool base_units);
void print_hot_spots(Terminal& terminal, const SourceProfile& source, const Launch& launch);
void print_listing(Terminal& terminal, const SourceProfile& source, const Strings& views);

}  // namespace warpgauge
