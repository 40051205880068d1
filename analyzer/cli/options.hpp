#pragma once

// Options that several commands share, and a thin face on CLI11, whose header is slow to compile.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "capture/name_filter.hpp"
#include "view/text/text.hpp"

namespace warpgauge {

class OptionParser {
 public:
  // `usage` follows the program's name; `about` stands above the options.
  OptionParser(std::string usage, std::string about);
  ~OptionParser();

  // Later options are listed under this heading; under "" they are hidden.
  void group(const std::string& heading);
  void flag(const std::string& names, bool& target, const std::string& help);
  void text(const std::string& names, const std::string& hint, std::string& target, const std::string& help);
  // May be repeated. With `commas`, each value is split too.
  void list(const std::string& names, const std::string& hint, Strings& target, bool commas, const std::string& help);
  void count(const std::string& names, std::uint64_t& target, std::uint64_t least, const std::string& help);
  void choice(const std::string& names, const Strings& choices, std::string& target, const std::string& help);
  // yes or no, also as on or off.
  void yes_no(const std::string& names, bool& target, const std::string& help);
  void custom(const std::string& names, const std::string& hint, const std::function<void(const std::string&)>& action,
              const std::string& help);

  struct Words {
    Strings positional;
    Strings program;  // after "--"; or, with `program_follows`, from the first positional word on
  };
  // Throws InputError, or HelpShown after it has printed the help.
  Words parse(const Strings& arguments, bool program_follows = false);
  [[nodiscard]] bool given(const std::string& name) const;
  // Says of each of these options that was given that it has no effect, and why.
  void warn_of(const Strings& names, const std::string& why) const;
  // The options that were given, but for these, as words that give them again.
  [[nodiscard]] Strings words_but(const Strings& names) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct HelpShown {};

// What to say about a flag of another profiler's that we lack, or "".
std::string advice_for_foreign_flag(const std::string& flag);

struct SelectionOptions {
  void add_names(OptionParser& parser);
  void add_places(OptionParser& parser);
  // The filters that a trace can apply: all but those that count launches.
  void add_for_trace(OptionParser& parser);
  void add_all(OptionParser& parser);
  // Checks the regexes.
  [[nodiscard]] Selection selection() const;

  Selection chosen;
  std::string name_base = "function";
  Strings devices;

 private:
  void add_start(OptionParser& parser);
};

struct ContentOptions {
  void add(OptionParser& parser);
  [[nodiscard]] bool empty() const { return set.empty() && sections.empty() && metrics.empty(); }

  std::string set;
  Strings sections, metrics, rule_folders;
};

struct OutputOptions {
  void add(OptionParser& parser, const Strings& formats);
  void add_pages(OptionParser& parser);
  // Call it after parsing, and before any slow work. The report must replace none of the `others`.
  void check(const OptionParser& parser, const std::vector<Path>& others);
  [[nodiscard]] Style style() const;
  [[nodiscard]] TextOptions text_options() const;
  // Whether the program's own output must make way.
  [[nodiscard]] bool takes_stdout() const { return format != "text" && log_file.empty(); }
  void write(const std::string& text) const;

  std::string format = "text", log_file, page = "details", units = "auto", summary = "none";
  Strings source_views;
  bool csv = false;
};

// Throws InputError if `option` would write to one of the other files of the command.
void require_distinct(const char* option, const Path& output, const std::vector<Path>& others);
// %h, %p, %q{VARIABLE} and %%.
std::string expand_file_name(const std::string& pattern);
Catalog load_catalog(const Strings& folders);
// Those of the words that name files, and the definitions in the folders.
std::vector<Path> files_of(const Strings& paths, const Strings& rule_folders = {});

// Says why, and returns the exit code, if writing an output fails.
ExitCode attempt(const std::function<void()>& write);
// A line on stderr, made printable.
void say(const std::string& text);
// Replaces the previous one; an empty text clears it.
void show_progress(const std::string& text);

}  // namespace warpgauge
