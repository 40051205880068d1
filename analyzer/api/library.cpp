// Implements include/warpgauge.h. Each function parses its option strings into a request and calls service/.

#include <warpgauge.h>

#include "base/debug_log.hpp"
#include "base/toolkit.hpp"
#include "base/version.hpp"
#include "capture/capture_file.hpp"
#include "options/checking.hpp"
#include "service/block/block.hpp"
#include "service/saved.hpp"

using namespace warpgauge;  // NOLINT(*-using-namespace)

struct warpgauge_report : Measurement {};  // NOLINT(readability-identifier-naming)

namespace {

struct OpenBlock {
  Path file;  // to save the capture in
  Strings requested_metrics;
  std::string test;
  std::optional<Block> block;
  bool end_failed = false;
};

std::mutex block_mutex;
OpenBlock* open_block = nullptr;  // a raw pointer, because the collector may still report to the block at exit

thread_local std::optional<Problem> last_problem;
thread_local std::string last_warnings;

void add_warning(const std::string& text) { last_warnings += text + '\n'; }

// The collector's threads may call this listener too, so it only logs and does not touch `last_warnings`.
Listener logging_listener() {
  return {.notice = [](const std::string& text) { debug_log(text); }};
}

Listener warning_listener() { return {.notice = add_warning, .warning = add_warning}; }

// Runs the body of an exported function, and gives `failure` if it throws.
template <class Result, class Body>
Result guarded(Result failure, Body body) noexcept {
  try {
    last_problem.reset();
    last_warnings.clear();
    return body();
  } catch (const Error& error) {
    last_problem = Problem::of(error);
  } catch (const std::exception& error) {
    last_problem = problem_from(error, "Cannot measure");
  } catch (const HelpWanted&) {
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

Strings with_format(const char* const* options, const char* format) {
  Strings words = words_of(options);
  words.insert(words.begin(), {"--format", format != nullptr ? format : "json"});
  return words;
}

void begin(Strings words) {
  const std::string command = !words.empty() && !words.front().starts_with('-') ? words.front() : "profile";
  if (!words.empty() && words.front() == command) words.erase(words.begin());
  if (!contains(Strings{"profile", "triage", "check"}, command))
    throw InputError(concat("a block is one of profile, triage and check, not '", command, "'"));
  auto fresh = std::make_unique<OpenBlock>();
  OptionParser parser(command, "", add_warning);
  MeasureOptions options;
  ContentChoice content;
  std::string config_file;
  options.add(parser);
  if (command == "profile") add_content_options(parser, content);
  if (command == "triage") parser.list("--rules", "DIR", content.rule_folders, false, "");
  if (command == "check") parser.text("--config", "FILE", config_file, "");
  if (command == "check") parser.text("--test", "NAME", fresh->test, "");
  parse_options(parser, words);
  if (options.chosen.kill || options.selection.chosen.only_final || options.replay_mode != "kernel")
    throw InputError(
        "--kill, --last and --replay-mode application act on a whole program; use them on the command line");
  options.check(parser, true, {});

  Measurement empty = command == "check" ? Check({.config_file = config_file}).into_measurement()
                                         : Measurement(load_catalog(content.rule_folders));
  if (command == "profile") empty.contents = choose_contents(empty.catalog, content, logging_listener());
  if (command == "triage") empty.contents = Contents::of_triage();
  fresh->file = options.output;
  fresh->requested_metrics = content.metrics;
  fresh->block.emplace(std::move(empty), options.settings(logging_listener()),
                       command == "triage" ? Block::Purpose::triage : Block::Purpose::profile);
  open_block = fresh.release();
}

Measurement end() {
  if (open_block == nullptr) throw InputError("no block is open");
  open_block->end_failed = true;
  Measurement measured = open_block->block->end();
  const std::unique_ptr<OpenBlock> ended(std::exchange(open_block, nullptr));
  measured.capture.requested_metrics = ended->requested_metrics;
  for (Launch& launch : measured.capture.launches) launch.test = ended->test;
  try {
    if (!ended->file.empty()) save_if_measured(measured.capture, ended->file, logging_listener());
  } catch (const InputError& error) {
    add_warning(error.what());  // the caller still gets the report, and can save it elsewhere
  }
  return measured;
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

const char* warpgauge_last_warnings() { return last_warnings.c_str(); }

void warpgauge_search_in(const char* const* folders) {
  const Strings names = words_of(folders);
  set_wheel_roots({names.begin(), names.end()});
}

int warpgauge_attach() {
  return guarded(-1, [] {
    const std::lock_guard lock(block_mutex);
    attach();
    ask_for_nvtx();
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
    return new warpgauge_report{end()};
  });
}

warpgauge_report* warpgauge_load(const char* path, const char* const* options) {
  return guarded<warpgauge_report*>(nullptr, [&] {
    OptionParser parser("report", "", add_warning);
    SelectionOptions selection;
    ContentChoice content;
    selection.add_for_trace(parser);
    add_content_options(parser, content);
    parse_options(parser, words_of(options));
    return new warpgauge_report{
        load_triage({path != nullptr ? path : ""}, selection.selection(), content, warning_listener())};
  });
}

const char* warpgauge_render(const warpgauge_report* report, const char* format, const char* const* options) {
  return guarded<const char*>(nullptr, [&] {
    const bool is_ranking = !given(report).capture.traces.empty();
    const Formats<Report>& formats = is_ranking ? ranking_formats : report_formats;
    OptionParser parser("report", "", add_warning);
    OutputOptions output;
    output.add_format(parser, formats.all());
    is_ranking ? output.add_ranking(parser) : output.add_pages(parser);
    parse_options(parser, with_format(options, format));
    output.check(parser, {});
    return kept(formats.render(report->report(), output.presentation()));
  });
}

const char* warpgauge_diff(const warpgauge_report* before, const warpgauge_report* after, const char* format,
                           const char* const* options) {
  return guarded<const char*>(nullptr, [&] {
    OptionParser parser("diff", "", add_warning);
    DiffOptions diffing;
    OutputOptions output;
    diffing.add(parser);
    output.add_format(parser, diff_formats.all());
    parse_options(parser, with_format(options, format));
    Diff diff(given(after).catalog, given(before).capture, given(after).capture, diffing.pairs(), warning_listener());
    if (diff.comparison.changes.empty())
      throw Skip({ProblemCode::no_match, "The reports have no kernel in common.", "Pair two by their names."});
    diff.comparison.before_name = name_of(before->capture);
    diff.comparison.after_name = name_of(after->capture);
    return kept(diff_formats.render(diff.comparison, output.presentation()));
  });
}

int warpgauge_takes_longer(const warpgauge_report* report, const warpgauge_report* other) {
  return guarded(-1, [&] { return takes_longer(given(report).report(), given(other).report()) ? 1 : 0; });
}

const warpgauge_verdict* warpgauge_check(const char* format, const char* const* options) {
  return guarded<const warpgauge_verdict*>(nullptr, [&] {
    OptionParser parser("check", "", add_warning);
    CheckOptions checking(parser);
    Check check(checking.parse(with_format(options, format)));
    if (check.request().captures.empty() || parser.given("--log-file") || parser.given("-o"))
      throw InputError("the library checks saved captures, and gives the report as a text; the command does the rest");
    checking.validate(check);
    check.read_baseline();
    check.collect(checking.measuring.settings({}), true, -1);
    thread_local std::string notices;
    notices.clear();
    const MergeGate& gate = check.judge(checking.accept_command(check),
                                        {.notice = [](const std::string& text) { notices += text + '\n'; }});
    thread_local warpgauge_verdict verdict;
    verdict = {static_cast<int>(gate.exit_code), kept(check_formats.render(gate, checking.output.presentation())),
               notices.c_str()};
    return &verdict;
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
