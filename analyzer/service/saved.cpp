#include "service/saved.hpp"

#include "base/parallel.hpp"
#include "capture/capture_file.hpp"
#include "run/capture_filter.hpp"

namespace warpgauge {
namespace {

Capture load_together(const Strings& paths, bool for_their_traces = false) {
  if (paths.empty()) throw InputError("name a capture; 'warpgauge -o FILE PROGRAM' saves one");
  Capture capture;
  std::vector<Capture> loaded(paths.size());
  for_each_in_parallel(paths.size(), [&](std::size_t i) { loaded[i] = load_capture(paths[i]); });
  const auto is_traced = [](const Capture& one) { return !one.traces.empty(); };
  const auto traced = std::find_if(loaded.begin(), loaded.end(), is_traced);
  const auto untraced = std::find_if_not(loaded.begin(), loaded.end(), is_traced);
  if (for_their_traces && traced != loaded.end() && untraced != loaded.end()) {
    const auto name = [&](auto one) { return paths[static_cast<std::size_t>(one - loaded.begin())]; };
    throw InputError(concat("'", name(traced), "' holds a timeline and '", name(untraced),
                            "' does not, so their times cannot be shown together; give them one at a time"));
  }
  for (Capture& one : loaded) capture.append(std::move(one));
  return capture;
}

void choose_launches(Capture& capture, const Selection& wanted) {
  if (capture.launches.empty() && capture.problems.empty()) {
    capture.problems.push_back(
        {ProblemCode::no_match, "The capture holds no launch.",
         capture.traces.empty() ? "" : "It holds a timeline, which 'warpgauge timeline' shows."});
  }
  keep_selected(capture, wanted);
  choose_in_traces(capture, wanted);
}

Capture load_traced(const Strings& paths, const Selection& selection) {
  Capture capture = load_together(paths, true);
  if (capture.traces.empty()) {
    choose_launches(capture, selection);
  } else {
    choose_in_traces(capture, selection);
    explain_empty_traces(capture);
  }
  return capture;
}

}  // namespace

Capture load_captures(const Strings& paths, const Selection& selection) {
  Capture capture = load_together(paths);
  choose_launches(capture, selection);
  return capture;
}

Measurement load_report(const Strings& paths, const Selection& selection, const ContentChoice& choice,
                        const Listener& listener) {
  Measurement loaded(load_catalog(choice.rule_folders));
  loaded.capture = load_captures(paths, selection);
  loaded.contents = contents_for(loaded.catalog, choice, loaded.capture, listener);
  return loaded;
}

Measurement load_triage(const Strings& paths, const Selection& selection, const ContentChoice& choice,
                        const Listener& listener) {
  Measurement loaded(load_catalog(choice.rule_folders));
  loaded.capture = load_traced(paths, selection);
  const bool is_a_triage = choice.is_default() && !loaded.capture.traces.empty();
  loaded.contents =
      is_a_triage ? Contents::of_triage() : contents_for(loaded.catalog, choice, loaded.capture, listener);
  return loaded;
}

Measurement load_timeline(const Strings& paths, const Selection& selection, const Strings& rule_folders) {
  Measurement loaded(load_catalog(rule_folders));
  loaded.capture = load_traced(paths, selection);
  if (loaded.capture.traces.empty())
    throw InputError(
        concat("'", paths.front(), "' holds no timeline; 'warpgauge timeline -o FILE -- PROGRAM' saves one"));
  return loaded;
}

}  // namespace warpgauge
