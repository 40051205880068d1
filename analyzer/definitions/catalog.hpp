#pragma once

// The definitions in metrics/, sections/ and rules/, and the user's own, loaded and checked.

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "definitions/formula/formula.hpp"
#include "definitions/instruction_terms.hpp"
#include "definitions/yaml.hpp"

namespace warpgauge {

using MetricId = std::size_t;
using MetricIds = std::vector<MetricId>;

struct Metric {
  enum class Kind {
    counter,            // from CUPTI's Range Profiler
    instruction,        // a CUPTI SASS metric, summed over the kernel's instructions
    source,             // source__*: worked out from the instruction counts and the disassembly
    fact,               // launch__*, device__* and program__*
    over_instructions,  // the sum of `summand`
    over_lines,         // the largest value of its formula at any source line
    formula,            // the first of `formulas` that the chip supports
    largest,            // of `members`
    smallest,
  };
  std::string name, title, doc, caveat, unit;
  Kind kind = Kind::counter;
  std::vector<Formula> formulas;
  MetricIds members;
  MetricIds steps;              // those that `explain` works out with it
  Formula summand;              // of instruction terms
  bool may_exceed_one = false;  // a share that is not impossible above 100%
  bool is_internal = false;     // a step of a model, which reports and the reference leave out
  std::string where;            // empty for a counter that is only used
  std::string first_mention;    // of such a counter, in a formula
  bool built_in = false;        // of such a counter: a built-in file uses it, so its name is right

  [[nodiscard]] bool is_derived() const { return kind >= Kind::formula; }
  [[nodiscard]] bool needs_instruction_counts() const {
    return kind != Kind::counter && kind != Kind::fact && !is_derived();
  }
  [[nodiscard]] Scale scale() const;
  [[nodiscard]] MetricIds inputs() const;
};

// A text with {metric} for a value and {metric:label} for the member that gives a `largest` or `smallest` its value.
struct Template {
  struct Piece {
    std::string text;
    std::optional<MetricId> metric;
    bool label = false;
  };
  std::vector<Piece> pieces;
  std::string source;

  [[nodiscard]] MetricIds inputs() const;
};

struct Remark {
  Formula when;
  Template text;
};

struct Section {
  enum class Show { table, bars, roofline, hot_lines };
  struct Group {
    std::string title;
    Show show = Show::table;
    MetricIds metrics;
    bool sorted = false, hide_zero = false;
  };
  std::string id, title, doc;
  double order = 0;
  Strings sets;
  std::vector<Group> groups;
  MetricIds also_collect;
  bool built_in = false;
  std::vector<Remark> remarks;

  [[nodiscard]] MetricIds inputs() const;
};

enum class Severity { info, warning, error };
enum class Outcome { fires, clear, not_applicable, unknown };
inline const Strings severity_names{"info", "warning", "error"};
inline const Strings outcome_names{"fires", "clear", "not_applicable", "unknown"};

// How a finding finds its instruction. The first of these that gives one is used.
struct Locator {
  std::optional<MetricId> metric;  // one that ranges over instructions or lines: where it is largest
  std::string excess;              // global_sectors or shared_wavefronts: the most beyond the ideal
  Strings stalls;                  // the most samples with these reasons; their producer, if they wait for one
  Strings families;                // the most executed of these; with `idle_lanes`, of any family if none is named
  Strings opcodes;
  bool idle_lanes = false;
};

// Who wrote a kernel, which decides what its user can change.
enum class Author { cuda, triton, library };
inline const Strings author_names{"cuda", "triton", "library"};

struct Advice {
  Template text;
  std::vector<Remark> cases;  // more of it, where it holds
};

struct Rule {
  struct Threshold {
    std::string name, why;
    Literal value;
  };
  struct Example {
    std::map<MetricId, double> given;
    Outcome expect = Outcome::fires;
    std::optional<Severity> severity;
    std::string where;
  };
  std::string id, title, doc, caveat, model;
  std::string cause;  // its name in a time account
  Severity severity = Severity::warning;
  bool enabled = true, built_in = false;
  bool last_resort = false;  // it is judged only if the others leave most of the time above the floor unexplained
  Strings sections;          // it is collected with these; with any, if it names none
  Strings symptom_of;        // when one of these warns, this finding is only `info`
  std::vector<Threshold> thresholds;
  Formula applies, when, estimate;
  Formula takes;     // its share of the duration in a time account, if that is not what the estimate would save
  Formula at_stake;  // nanoseconds; a rule that has it is about the whole program, and judges no launch
  std::optional<double> least_speedup;  // with a lower estimate, it is only `info`
  Template message;
  Advice advice;
  std::map<Author, Advice> advice_for;  // in its place
  std::vector<Remark> harmless;         // the first that holds makes the finding `info`
  Locator location;
  std::vector<Example> examples;
  Yaml source;

  [[nodiscard]] bool is_about_the_program() const { return !at_stake.empty(); }
  [[nodiscard]] MetricIds inputs(bool with_texts_of_excuses = true) const;
};

struct Verdict {
  std::string name;
  Remark remark;
};

// A number that repeats exactly from run to run.
struct Count {
  MetricId metric = 0;
  Locator location;
};

// An nvprof name.
struct Alias {
  std::optional<MetricId> metric;
  std::string note;
};

// A word that `explain` knows, such as a counter's suffix.
struct Term {
  std::string kind, doc, caveat;
};

class Catalog {
 public:
  // The built-in definitions, then those below each folder, which replace built-in ones of the same name.
  static Catalog load(const std::vector<Path>& folders = {});
  static Catalog from(const std::vector<Yaml>& own_files);

  [[nodiscard]] std::optional<MetricId> find_metric(const std::string& name) const;
  // A counter is added at its first mention. Throws std::invalid_argument, naming the nearest, for an unknown name.
  MetricId metric_id(const std::string& name);
  Formula formula(const Yaml& node, const std::vector<Rule::Threshold>& thresholds = {});

  // Names, or a family as `stall.*`.
  MetricIds metric_list(const Yaml& list);

  // Those that a timeline samples.
  [[nodiscard]] MetricIds sampled_metrics() const;

  [[nodiscard]] const Section* find_section(std::string_view id) const;
  [[nodiscard]] const Rule* find_rule(std::string_view id) const;
  Rule* find_rule(std::string_view id);
  // Reads the rule's formulas and texts again, after its thresholds were changed.
  void bind_rule(Rule& rule);
  [[nodiscard]] const Family* family_of(std::string_view opcode) const;

  std::deque<Metric> metrics;
  std::vector<Section> sections;  // in order
  std::vector<Rule> rules;        // by id
  std::vector<Verdict> verdicts;  // the first that holds is given
  std::vector<Verdict> sampled_verdicts;
  std::vector<Remark> quality_notes;
  std::vector<Remark> hints;        // what a launch's shape and code suggest, where it has no counters
  std::vector<Remark> floor_notes;  // what the floor assumes, and what being near it means
  Strings library_kernels;          // parts of names, by which a user's definitions add libraries
  InstructionTerms instruction_terms;
  std::vector<Family> families;
  std::map<std::string, std::string> instruction_counters;  // role -> SASS metric
  std::map<std::string, Alias> aliases;
  std::map<std::string, Term> terms;
  std::vector<Count> gated_counts;        // what a baseline holds
  MetricIds first_round;                  // what `check` measures of every launch
  MetricIds explaining;                   // what a comparison may cite
  std::map<std::string, MetricId> roles;  // the metrics that reports and the gate give a fixed place

 private:
  friend class MetricLoader;
  friend class CatalogLoader;
  Template text_template(const Yaml& node, const std::vector<Rule::Threshold>& thresholds = {});
  std::vector<Remark> remarks(const Yaml& list, const std::vector<Rule::Threshold>& thresholds = {});

  Advice advice(const Yaml& text, const Yaml& cases, const std::vector<Rule::Threshold>& thresholds);

  void note_mention(MetricId id, const Yaml& node);

  std::map<std::string, MetricId> ids_;
  std::map<std::string, std::size_t, std::less<>> family_by_opcode_;
};

inline constexpr std::string_view sampled_prefix = "sampled.";

// Starts the name of an embedded file in messages.
inline constexpr std::string_view built_in_prefix = "built-in ";

// A lesson or a lab, which may share a folder with definitions.
inline bool is_course_file(const Yaml& file) {
  return file.is_map() && (file.find("lesson") != nullptr || file.find("lab") != nullptr);
}

inline const Strings config_names{"warpgauge.yaml", "warpgauge.yml"};
inline const Strings set_names{"basic", "detailed", "full", "roofline"};

// The files that the build embeds, by path, whose path starts with `prefix`.
std::map<std::string, std::string_view> embedded_files(std::string_view prefix);
// The .yaml and .yml files below a folder, in order; or the path itself, if it is a file.
std::vector<Path> yaml_files_below(const Path& folder);

}  // namespace warpgauge
