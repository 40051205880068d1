#include "service/measurement.hpp"

#include "capture/capture_file.hpp"

namespace warpgauge {

// The built-in catalog is cached, since loading it would take much of the time of a short measured block. A user's
// definitions are read each time, since they may have changed.
Catalog load_catalog(const Strings& folders) {
  if (!folders.empty()) return Catalog::load({folders.begin(), folders.end()});
  static const auto& built_in = *new Catalog(Catalog::load());
  return built_in;
}

Contents choose_contents(Catalog& catalog, const ContentChoice& choice, const Listener& listener) {
  for (const auto& name : choice.metrics) {
    const auto alias = catalog.aliases.find(name);
    if (alias == catalog.aliases.end() || !alias->second.metric) continue;
    listener.notice(concat("nvprof's ", name, " is now ", catalog.metrics[*alias->second.metric].name,
                           alias->second.note.empty() ? "" : ". ", alias->second.note));
  }
  return Contents::choose(catalog, choice.set, choice.sections, choice.metrics);
}

Contents contents_for(Catalog& catalog, const ContentChoice& choice, const Capture& capture, const Listener& listener) {
  if (!choice.is_default()) return choose_contents(catalog, choice, listener);
  Contents contents;
  for (const Section& section : catalog.sections) {
    const bool is_new_and_own = !section.built_in && !capture.sections.empty();
    if (contains(capture.sections, section.id) || is_new_and_own) contents.sections.push_back(&section);
  }
  for (const auto& name : capture.requested_metrics) {
    try {
      contents.metrics.push_back(catalog.metric_id(name));
    } catch (const std::invalid_argument&) {
      listener.notice(
          concat("the capture was made for '", printable(name), "', which is not defined here; give its --rules"));
    }
  }
  // A capture of `check` has no sections, and holds what the rules need.
  contents.all_rules = capture.sections.empty() && capture.requested_metrics.empty();
  return contents;
}

void save_if_measured(const Capture& capture, const Path& file, const Listener& listener) {
  const bool traced = std::any_of(capture.traces.begin(), capture.traces.end(),
                                  [](const Trace& trace) { return !trace.kernels.empty(); });
  if (capture.launches.empty() && !traced)
    return listener.notice(concat("nothing was measured, so '", file.string(), "' was not written"));
  write_file(file, encode_capture(capture));
  listener.notice(concat("saved ", file.string()));
}

}  // namespace warpgauge
