#pragma once

// Converts command-line arguments to the typed requests of service/. The C library accepts the same arguments.

#include "capture/name_filter.hpp"
#include "options/parser.hpp"
#include "service/diff.hpp"
#include "service/formats.hpp"

namespace warpgauge {

struct SelectionOptions {
  void add_names(OptionParser& parser);
  void add_places(OptionParser& parser);
  // The filters that a trace can apply: all but those that count launches.
  void add_for_trace(OptionParser& parser);
  void add_all(OptionParser& parser);
  // Throws InputError for a bad regex, device number or combination of options.
  [[nodiscard]] Selection selection() const;

  Selection chosen;
  std::string name_base = "function";
  Strings devices;

 private:
  void add_start(OptionParser& parser);
};

void add_content_options(OptionParser& parser, ContentChoice& choice);

// The format that a file of this name is expected to have; text if the name does not tell.
Format format_for_name(const std::string& file);

struct OutputOptions {
  void add(OptionParser& parser, const std::vector<Format>& formats);
  // Registers only the --format option.
  void add_format(OptionParser& parser, const std::vector<Format>& formats);
  void add_pages(OptionParser& parser);
  void add_ranking(OptionParser& parser);
  // Call it after parsing, and before any slow work. The report must replace none of the `others`.
  void check(const OptionParser& parser, const std::vector<Path>& others);
  [[nodiscard]] Presentation presentation(Style style = {}) const;

  Format format = Format::text;
  std::vector<Format> offered;
  std::string log_file;  // empty: stdout
  Page page = Page::details;
  RankBy rank_by = RankBy::kernel;
  std::uint64_t ranked_rows = usual_ranked_rows;
  std::string units = "auto", summary = "none";
  Strings source_views;
  bool csv = false;
};

struct DiffOptions {
  void add(OptionParser& parser);
  [[nodiscard]] KernelPairs pairs() const;

  Strings pair_texts;
};

// Throws InputError if `option` would write to one of the other files of the command.
void require_distinct(const char* option, const Path& output, const std::vector<Path>& others);
// Expands %h (host), %p (process ID), %q{VARIABLE} and %%.
std::string expand_file_name(const std::string& pattern);
// The `paths` that are regular files, plus the YAML files in `rule_folders`.
std::vector<Path> files_of(const Strings& paths, const Strings& rule_folders = {});

}  // namespace warpgauge
