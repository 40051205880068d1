// The functions of include/warpgauge.h. They take the command line's options, and use its code.

#include <warpgauge.h>

#include "api/block.hpp"
#include "base/debug_log.hpp"
#include "base/version.hpp"
#include "capture/capture_file.hpp"
#include "cli/commands.hpp"
#include "cli/measure.hpp"

using namespace warpgauge;  // NOLINT(*-using-namespace)

struct warpgauge_report {  // NOLINT(readability-identifier-naming)
  Catalog catalog;
  Contents contents;
  Capture capture;
};

namespace {

struct OpenBlock {
  std::unique_ptr<warpgauge_report> report = std::make_unique<warpgauge_report>();
  MeasureOptions options;
  Strings requested_metrics;
  std::string test;
  std::optional<Block> block;
  bool end_failed = false;
};

std::mutex block_mutex;
OpenBlock* open_block = nullptr;  // at exit, the collector may still report to it

// Runs the body of an exported function, and gives `failure` if it throws.
thread_local std::optional<Problem> last_problem;
template <class Result, class Body>
Result guarded(Result failure, Body body) noexcept {
  try {
    last_problem.reset();
    return body();
  } catch (const Error& error) {
    last_problem = Problem::of(error);
  } catch (const std::exception& error) {
    last_problem = problem_from(error, "Cannot measure");
  } catch (const HelpShown&) {
    last_problem = {ProblemCode::bad_input, "--help is for the command line", ""};
  }
  return failure;
}

const char* kept(std::string text) {
  thread_local std::string latest;
  return (latest = std::move(text)).c_str();
}

Strings words_of(const char* const* words) {
  Strings all;
  for (; words != nullptr && *words != nullptr; ++words) all.emplace_back(*words);
  return all;
}

void parse_options(OptionParser& parser, const Strings& words) {
  const auto [positional, rest] = parser.parse(words);
  if (!positional.empty() || !rest.empty())
    throw InputError(concat("'", (positional.empty() ? rest : positional).front(), "' is not an option"));
}

template <class Report>
Report& given(Report* report) {
  if (report == nullptr) throw InputError("the report is null");
  return *report;
}

std::string name_of(const Capture& capture) {
  return concat(counted(capture.launches.size(), "launch"),
                capture.devices.empty() ? "" : " on " + capture.devices[0].name);
}

// Reading the definitions would take a good part of a block's time. A user's may have changed since the last.
Catalog catalog_with(const Strings& folders) {
  static const auto& built_in = *new Catalog(load_catalog({}));
  return folders.empty() ? built_in : load_catalog(folders);
}

void begin(Strings words) {
  const std::string command = !words.empty() && !words.front().starts_with('-') ? words.front() : "profile";
  if (!words.empty() && words.front() == command) words.erase(words.begin());
  if (!contains(Strings{"profile", "triage", "check"}, command))
    throw InputError(concat("a block is one of profile, triage and check, not '", command, "'"));
  auto fresh = std::make_unique<OpenBlock>();
  OptionParser parser(command, "");
  ContentOptions content;
  std::string config_file;
  fresh->options.add(parser);
  if (command == "profile") content.add(parser);
  if (command == "triage") parser.list("--rules", "DIR", content.rule_folders, false, "");
  if (command == "check") parser.text("--config", "FILE", config_file, "");
  if (command == "check") parser.text("--test", "NAME", fresh->test, "");
  parse_options(parser, words);
  const MeasureOptions& options = fresh->options;
  if (options.chosen.kill || options.selection.chosen.only_final || options.replay_mode != "kernel")
    throw InputError(
        "--kill, --last and --replay-mode application act on a whole program; use them on the command line");
  fresh->options.check(parser, true, {});

  auto& [catalog, contents, capture] = *fresh->report;
  catalog = command == "check" ? load_gate_catalog(config_file, contents) : catalog_with(content.rule_folders);
  if (command == "profile") contents = Contents::choose(catalog, content.set, content.sections, content.metrics);
  if (command == "triage") contents = {.all_rules = true, .in_rounds = true};
  fresh->requested_metrics = content.metrics;
  Settings settings = options.settings();
  settings.listener.progress = [](const std::string&) {};
  fresh->block.emplace(catalog, contents, settings,
                       command == "triage" ? Block::Purpose::triage : Block::Purpose::profile);
  open_block = fresh.release();
}

std::unique_ptr<warpgauge_report> end() {
  if (open_block == nullptr || !open_block->block) throw InputError("no block is open");
  open_block->end_failed = true;
  Capture capture = open_block->block->end();
  const std::unique_ptr<OpenBlock> ended(std::exchange(open_block, nullptr));
  capture.requested_metrics = ended->requested_metrics;
  for (Launch& launch : capture.launches) launch.test = ended->test;
  attempt([&] { ended->options.save(capture); });
  ended->block.reset();
  ended->report->capture = std::move(capture);
  return std::move(ended->report);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

const char* warpgauge_version() { return warpgauge::version(); }

const warpgauge_problem* warpgauge_last_problem() {
  thread_local warpgauge_problem problem;
  if (!last_problem) return nullptr;
  problem = {name_of(last_problem->code), last_problem->detail.c_str(), last_problem->remedy.c_str()};
  return &problem;
}

int warpgauge_attach() {
  return guarded(-1, [] {
    const std::lock_guard lock(block_mutex);
    attach();
    return 0;
  });
}

int warpgauge_begin(const char* const* options) {
  return guarded(-1, [&] {
    const std::lock_guard lock(block_mutex);
    if (open_block != nullptr && open_block->end_failed) end();
    if (open_block != nullptr)
      throw Skip(
          {ProblemCode::block_open, "Another block is open, and a block measures all threads.", "End that one first."});
    debug_log("a block begins");
    begin(words_of(options));
    return 0;
  });
}

warpgauge_report* warpgauge_end() {
  return guarded<warpgauge_report*>(nullptr, [] {
    const std::lock_guard lock(block_mutex);
    return end().release();
  });
}

warpgauge_report* warpgauge_load(const char* path, const char* const* options) {
  return guarded<warpgauge_report*>(nullptr, [&] {
    OptionParser parser("report", "");
    SelectionOptions selection;
    ContentOptions content;
    selection.add_for_trace(parser);
    content.add(parser);
    parse_options(parser, words_of(options));
    auto report = std::make_unique<warpgauge_report>();
    report->catalog = catalog_with(content.rule_folders);
    report->capture = load_traced({path != nullptr ? path : ""}, selection);
    report->contents = contents_for(report->catalog, content, report->capture);
    report->contents.in_rounds = content.empty() && !report->capture.traces.empty();
    return report.release();
  });
}

const char* warpgauge_render(const warpgauge_report* report, const char* format, const char* const* options) {
  return guarded<const char*>(nullptr, [&] {
    const auto& [catalog, contents, capture] = given(report);
    OptionParser parser("report", "");
    OutputOptions output;
    RankingOptions ranking;
    parser.choice("--format", capture.traces.empty() ? report_formats : ranking_formats, output.format, "");
    capture.traces.empty() ? output.add_pages(parser) : ranking.add(parser);
    Strings words = words_of(options);
    append(words, {"--format", format != nullptr ? format : "json"});
    parse_options(parser, words);
    output.check(parser, {});
    const Report analysed(catalog, capture, contents);
    return kept(capture.traces.empty() ? render_report(analysed, output, {})
                                       : ranking.render(analysed, output.format, {}));
  });
}

const char* warpgauge_diff(const warpgauge_report* before, const warpgauge_report* after, const char* format,
                           const char* const* options) {
  return guarded<const char*>(nullptr, [&] {
    OptionParser parser("diff", "");
    DiffOptions diffing;
    std::string chosen;
    diffing.add(parser);
    parser.choice("--format", diff_formats, chosen, "");
    Strings words = words_of(options);
    append(words, {"--format", format != nullptr ? format : "json"});
    parse_options(parser, words);
    Catalog catalog = given(after).catalog;
    // Both first: either may add metrics to the catalog.
    const Contents old_contents = contents_for(catalog, {}, given(before).capture);
    const Contents new_contents = contents_for(catalog, {}, after->capture);
    const Report old_report(catalog, before->capture, old_contents);
    const Report new_report(catalog, after->capture, new_contents);
    RunComparison comparison(old_report, new_report, diffing.pairs());
    if (comparison.changes.empty())
      throw Skip({ProblemCode::no_match, "The reports have no kernel in common.", "Pair two by their names."});
    comparison.before_name = name_of(before->capture);
    comparison.after_name = name_of(after->capture);
    return kept(render_comparison(comparison, chosen, {}));
  });
}

int warpgauge_save(const warpgauge_report* report, const char* path) {
  return guarded(-1, [&] {
    write_file(path != nullptr ? path : "", encode_capture(given(report).capture));
    return 0;
  });
}

void warpgauge_free(warpgauge_report* report) { delete report; }

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(void* get_export_table) {
  return attach_to_nvtx(get_export_table);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
