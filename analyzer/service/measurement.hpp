#pragma once

// The files of service/ are the typed operations that the command line and the C library both call. They print nothing,
// and throw Error for what stops an operation. Whatever else could not be measured is among a capture's problems.

#include "analysis/kernel/report.hpp"
#include "run/measure.hpp"

namespace warpgauge {

// What a report is to show. With none of the first three, a program gets the default sections, and a saved capture
// those that it was made for.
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

// What most operations give: all that a Report is made from. `contents` points into `catalog`.
struct Measurement {
  explicit Measurement(Catalog definitions) : catalog(std::move(definitions)) {}
  Measurement(Measurement&&) = default;
  Measurement& operator=(Measurement&&) = default;

  // The report refers to this object.
  [[nodiscard]] Report report() const { return {catalog, capture, contents}; }

  Catalog catalog;
  Contents contents;
  Capture capture;
};

// The built-in definitions, and those in the folders.
Catalog load_catalog(const Strings& folders);

// These two may add counters to the catalog. The listener hears which metrics stand for the names of nvprof's.
Contents choose_contents(Catalog& catalog, const ContentChoice& choice, const Listener& listener);
// The same, but by default what the capture was made for.
Contents contents_for(Catalog& catalog, const ContentChoice& choice, const Capture& capture, const Listener& listener);

// A run that found nothing must not replace an earlier capture, so it is not written. Throws InputError.
void save_if_measured(const Capture& capture, const Path& file, const Listener& listener);

}  // namespace warpgauge
