#include "view/commands.hpp"

#include "base/pattern.hpp"
#include "base/process.hpp"

namespace warpgauge {
namespace {

std::string command_line(Strings words, const Strings& options, const Capture& capture) {
  append(words, options);
  words.emplace_back("--");
  append(words, capture.command);
  return shell_line(words);
}

// The options that choose the same ranges and devices again.
Strings place_options(const Selection& traced) {
  Strings options;
  for (const auto& range : traced.nvtx_include) append(options, {"--nvtx-include", range});
  for (const auto& range : traced.nvtx_exclude) append(options, {"--nvtx-exclude", range});
  for (const int device : traced.devices) append(options, {"--devices", concat(device)});
  if (!traced.from_start) append(options, {"--profile-from-start", "no"});
  return options;
}

std::string command_for_kernel(const std::string& mangled, const Strings& options, const Capture& capture) {
  return command_line({"warpgauge", "--set", "full", "-k", Pattern::literal(KernelName(mangled).function)}, options,
                      capture);
}

}  // namespace

std::string command_for(const Work& work, const Capture& capture) {
  Strings options = place_options(capture.traced);
  if (work.named_before > 0) append(options, {"-s", concat(work.named_before)});
  append(options, {"-c", "1"});
  return command_for_kernel(work.name(), options, capture);
}

std::string command_for(const RankedRow& row, const Capture& capture) {
  if (row.finding != nullptr) return timeline_command({"--format", "html", "--log-file", "timeline.html"}, capture);
  if (row.first_launch != nullptr) return command_for(*row.first_launch, capture);
  return row.shape ? command_for_kernel(row.shape->mangled, {}, capture) : "";
}

std::string command_for_longest(const TimelineSummary& timeline, const Capture& capture) {
  if (timeline.kernels.empty()) return "";
  const KernelName top(timeline.kernels.front().name);
  const bool ambiguous = std::any_of(timeline.kernels.begin() + 1, timeline.kernels.end(),
                                     [&top](const auto& row) { return KernelName(row.name).function == top.function; });
  Strings words{"warpgauge", "-k", Pattern::literal(ambiguous ? top.mangled : top.function)};
  if (ambiguous) words.insert(words.end(), {"--kernel-name-base", "mangled"});
  return command_line(words, place_options(capture.traced), capture);
}

std::string timeline_command(const Strings& options, const Capture& capture) {
  Strings words{"warpgauge", "timeline"};
  append(words, place_options(capture.traced));
  if (capture.traced.delay > 0) append(words, {"--delay", concat(capture.traced.delay)});
  if (capture.traced.duration > 0) append(words, {"--duration", concat(capture.traced.duration)});
  return command_line(words, options, capture);
}

}  // namespace warpgauge
