#pragma once

#include "analysis/compare/comparison.hpp"
#include "gate/gate.hpp"
#include "view/text/text.hpp"

namespace warpgauge {

enum class Format { text, json, digest, csv, markdown, html, sarif, junit, trace };
inline const Strings format_names{"text", "json", "digest", "csv", "markdown", "html", "sarif", "junit", "trace"};

// How a result is to be shown. A format ignores what does not concern it.
struct Presentation {
  Format format = Format::text;
  Style style;
  TextOptions text;
  RankBy rank_by = RankBy::kernel;
  std::size_t ranked_rows = usual_ranked_rows;
};

// The formats that one kind of result has, in the order in which --help lists them.
template <class Result>
struct Formats {
  [[nodiscard]] std::vector<Format> all() const {
    std::vector<Format> formats;
    for (const auto& entry : renderers) formats.push_back(entry.first);
    return formats;
  }
  [[nodiscard]] std::string render(const Result& result, const Presentation& how) const {
    for (const auto& [format, renderer] : renderers) {
      if (format == how.format) return renderer(result, how);
    }
    throw InputError(concat("this result has no format '", format_names[static_cast<std::size_t>(how.format)], "'"));
  }

  std::vector<std::pair<Format, std::string (*)(const Result&, const Presentation&)>> renderers;
};

extern const Formats<Report> report_formats, ranking_formats;
extern const Formats<Report> timeline_formats;  // requires a report whose `program` is set
extern const Formats<Capture> launches_formats;
extern const Formats<RunComparison> diff_formats;
extern const Formats<Trial> trial_formats;
extern const Formats<MergeGate> check_formats;

}  // namespace warpgauge
