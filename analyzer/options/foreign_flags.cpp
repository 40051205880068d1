#include "options/parser.hpp"

namespace warpgauge {

std::string advice_for_foreign_flag(const std::string& flag) {
  static const std::vector<std::pair<Strings, const char*>> advice{
      {{"--kernel-id", "--launch-skip-before-match", "--filter-mode"}, "choose launches with -k, -s, -c and --last"},
      {{"--range-filter", "--disable-profiler-start-stop"}, "use --profile-from-start off or --nvtx-include"},
      {{"--section-folder", "--section-folder-recursive", "--section-folder-restore", "--rule"},
       "put your own YAML sections and rules in a folder and give --rules DIR"},
      {{"--apply-rules", "--print-rule-details"},
       "rules always run; a warpgauge.yaml turns single ones off for 'warpgauge check'"},
      {{"--graph-profiling"}, "the kernel nodes of graphs are always measured one by one"},
      {{"--app-replay-buffer", "--app-replay-match", "--app-replay-mode"},
       "--replay-mode application matches launches by name, order and shape"},
      {{"--sampling-interval", "--sampling-max-passes", "--sampling-buffer-size", "--warp-sampling-interval",
        "--warp-sampling-max-passes", "--warp-sampling-buffer-size"},
       "--set full chooses the sampling period, and repeats short kernels by itself"},
      {{"--pm-sampling-interval", "--pm-sampling-buffer-size", "--pm-sampling-max-passes"},
       "'warpgauge timeline' samples counters over time"},
      {{"--call-stack", "--call-stack-type", "--nvtx-push-pop-scope"},
       "call stacks are not recorded; --nvtx records the ranges around each launch"},
      {{"--source-folders", "--resolve-source-file"},
       "source text is stored in the capture; --import-source yes stores whole files"},
      {{"--mode", "--hostname", "--port", "--max-connections"},
       "there is no attaching; run warpgauge on the GPU's machine with -o, and 'warpgauge report' anywhere"},
      {{"--open-in-ui"}, "use --format html --log-file report.html"},
      {{"--target-processes-filter"},
       "every process that the program starts is profiled; narrow it with -k or --devices"},
      {{"--print-details", "--details-all", "--print-metric-name", "--print-metric-instances", "--print-fp"},
       "use --page raw or --format json"},
      {{"--print-kernel-base", "--rename-kernels", "--rename-kernels-path"},
       "--format json gives the short, demangled and mangled names"},
      {{"--config-file", "--config-file-path"}, "only 'warpgauge check' has a configuration file, given with --config"},
      {{"--check-exit-code"}, "a program that fails always gives exit code 4, and what was measured is still reported"},
      {{"--quiet", "--verbose"}, "use --page summary for a short report, or --log-file to keep it off the terminal"},
      {{"--pipeline-boost-state"}, "warpgauge never changes a GPU setting"},
      {{"--list-chips"}, "'warpgauge list chips' lists them"},
      {{"--query-metrics-mode", "--query-metrics-collection"},
       "use --query-metrics, and 'warpgauge explain COUNTER' for its suffixes"},
      {{"--print-gpu-trace", "--print-gpu-summary", "--print-api-trace"},
       "use 'warpgauge launches' or 'warpgauge timeline'"},
      {{"--kernels"}, "use -k REGEX"},
      {{"--analysis-metrics"}, "use --set full"},
  };
  for (const auto& [flags, text] : advice) {
    if (contains(flags, flag)) return text;
  }
  return "";
}

}  // namespace warpgauge
