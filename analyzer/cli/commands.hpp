#pragma once

#include "analysis/compare/comparison.hpp"
#include "cli/options.hpp"
#include "view/text/text.hpp"

namespace warpgauge {

// Each takes the words after its name, and throws Error.
ExitCode run_profile(const Strings& arguments);
ExitCode run_report(const Strings& arguments);
ExitCode run_launches(const Strings& arguments);
ExitCode run_triage(const Strings& arguments);
ExitCode run_timeline(const Strings& arguments);
ExitCode run_check(const Strings& arguments);
ExitCode run_diff(const Strings& arguments);
ExitCode run_sass(const Strings& arguments);
ExitCode run_lesson(const Strings& arguments);
ExitCode run_list(const Strings& arguments);
ExitCode run_explain(const Strings& arguments);
ExitCode run_validate(const Strings& arguments);
ExitCode run_doctor(const Strings& arguments);

struct Command {
  const char* name;
  ExitCode (*run)(const Strings&);
  const char* summary;
};
const std::vector<Command>& commands();

// Shared by the commands that read or show captures.
Capture load_captures(const Strings& paths, const SelectionOptions& selection);
// The selection applies to their traces, if they have any.
Capture load_traced(const Strings& paths, const SelectionOptions& selection);
// For a command that takes either captures, or a program after "--". Throws InputError unless it has one of the two.
OptionParser::Words parse_captures_or_program(OptionParser& parser, const Strings& arguments);
// What the options ask for, or else what the capture was made for.
Contents contents_for(Catalog& catalog, const ContentOptions& options, const Capture& capture);
// Those of `check`: the definitions of the configuration, and all that its gate judges by.
Catalog load_gate_catalog(const std::string& config_file, Contents& contents);

std::string render_report(const Report& report, const OutputOptions& output, Style style);
inline const Strings report_formats{"text", "json", "digest", "csv", "markdown", "html"};

struct RankingOptions {
  void add(OptionParser& parser);
  [[nodiscard]] std::string render(const Report& report, const std::string& format, Style style) const;

  std::string by = rank_by_names.front();
  std::uint64_t top = usual_ranked_rows;
};
inline const Strings ranking_formats{"text", "json", "digest", "csv", "html"};

struct DiffOptions {
  void add(OptionParser& parser);
  [[nodiscard]] std::vector<std::pair<Pattern, Pattern>> pairs() const;

  Strings pair_texts;
};
std::string render_comparison(const RunComparison& comparison, const std::string& format, Style style);
inline const Strings diff_formats{"text", "json", "markdown", "html"};

}  // namespace warpgauge
