#pragma once

#include "analysis/kernel/report.hpp"
#include "view/text/terminal.hpp"

namespace warpgauge {

enum class Page { details, summary, raw, source };

struct TextOptions {
  Page page = Page::details;
  Strings source_views;  // of cuda, ptx and sass
  bool base_units = false;
  bool per_kernel = false;
};

std::string render_text(const Report& report, const TextOptions& options, Style style);

// Parts that other outputs share.
// "613 us, where about 90 us would do (6.8x): 310 us integer division (sum.cu:13), ..."; the launch must have an
// account.
std::string time_account_text(const Report& report, const LaunchReport& launch);
// "warpgauge: WHAT on DEVICES", and the notes on the run.
void print_run(Terminal& terminal, const Report& report, const std::string& what);
void print_finding(Terminal& terminal, const Finding& finding);
void print_sections(Terminal& terminal, const Report& report, const LaunchReport& launch, bool base_units);
void print_hot_spots(Terminal& terminal, const SourceProfile& source, const Launch& launch);
void print_listing(Terminal& terminal, const SourceProfile& source, const Strings& views);
void print_kernel_spread(Terminal& terminal, const std::vector<KernelSummary>& kernels);
std::string file_name(const std::string& path);

}  // namespace warpgauge
