#pragma once

// The files of service/ are the typed operations that the command line and the C library both call. They print nothing,
// and throw Error for what stops an operation. Whatever else could not be measured is among a capture's problems.

#include "analysis/kernel/report.hpp"
#include "run/measure.hpp"

namespace warpgauge {

// What a report should show. If `set`, `sections` and `metrics` are all empty, a program gets the default sections, and
// a saved capture gets the sections with which it was recorded.
struct ContentChoice {
  [[nodiscard]] bool is_default() const { return set.empty() && sections.empty() && metrics.empty(); }

  std::string set;
  Strings sections, metrics;
  Strings rule_folders;  // the user's own definitions
};

// A program to start.
struct Invocation {
  Strings command;
  SpawnOptions spawn;
};

// The result of most operations: everything from which a Report is built. `contents` points into `catalog`.
struct Measurement {
  explicit Measurement(Catalog definitions) : catalog(std::move(definitions)) {}
  Measurement(Measurement&&) = default;
  Measurement& operator=(Measurement&&) = default;

  // This object must outlive the report.
  [[nodiscard]] Report report() const { return {catalog, capture, contents}; }

  Catalog catalog;
  Contents contents;
  Capture capture;
};

// The built-in definitions, and those in the folders.
Catalog load_catalog(const Strings& folders);

// This function and `contents_for` may add counters to the catalog. The listener is told which metric replaces each
// nvprof name.
Contents choose_contents(Catalog& catalog, const ContentChoice& choice, const Listener& listener);
// Like `choose_contents`, but defaults to the sections and metrics with which the capture was recorded.
Contents contents_for(Catalog& catalog, const ContentChoice& choice, const Capture& capture, const Listener& listener);

// Saves the capture, unless it is empty: a run that found nothing must not replace an earlier capture. Throws
// InputError.
void save_if_measured(const Capture& capture, const Path& file, const Listener& listener);

}  // namespace warpgauge
