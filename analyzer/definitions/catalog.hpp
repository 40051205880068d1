#pragma once

// The definitions in metrics/, sections/ and rules/, and the user's own, loaded and checked.

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/pattern.hpp"
#include "definitions/formula/formula.hpp"
#include "definitions/instruction_terms.hpp"
#include "definitions/yaml.hpp"

namespace warpgauge {

using MetricId = std::size_t;
using MetricIds = std::vector<MetricId>;

// Which formulas of `without_counters` replace their metrics. `modelled` includes the counted ones.
enum class Substitutes { none, counted, modelled };

struct Metric {
  enum class Kind {
    counter,            // from CUPTI's Range Profiler
    instruction,        // a CUPTI SASS metric, summed over the kernel's instructions
    source,             // source__*: computed from the instruction counts and the disassembly
    fact,               // launch__*, device__* and program__*
    experiment,         // experiment__*: the duration with that experiment's change
    over_instructions,  // the sum of `summand`
    over_lines,         // the largest value of its formula at any source line
    formula,            // the first of `formulas` that the chip supports
    largest,            // the largest of `members`
    smallest,
  };
  std::string name, title, doc, caveat, unit;
  Kind kind = Kind::counter;
  std::vector<Formula> formulas;
  MetricIds members;
  MetricIds steps;  // intermediate metrics that `explain` evaluates along with this one
  Formula summand;  // a formula of instruction terms
  // What takes its place in a launch without counters. A modelled value is for the rules and the floor, and is not
  // shown.
  Formula counted{}, modelled{};
  // For a kind of launch: the fact is 1 where the kernel's demangled name and the operator match those that are given.
  std::optional<Pattern> kernel_pattern{}, operator_pattern{};
  bool may_exceed_one = false;  // a fraction that can legitimately exceed 100%
  bool is_internal = false;     // an intermediate value of a model; reports and the reference omit it
  std::string where;            // the place of the definition; empty for a counter that is used but not defined
  std::string first_mention;    // for a counter, the place where a definition first uses it
  bool built_in = false;        // for a counter: a built-in file uses it, so its name needs no check

  [[nodiscard]] bool is_derived() const { return kind >= Kind::formula; }
  [[nodiscard]] bool needs_instruction_counts() const {
    return kind != Kind::counter && kind != Kind::fact && !is_derived();
  }
  // Null if the metric keeps its own definition.
  [[nodiscard]] const Formula* substitute(Substitutes mode) const {
    if (mode == Substitutes::modelled && !modelled.empty()) return &modelled;
    return mode != Substitutes::none && !counted.empty() ? &counted : nullptr;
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

// How to choose the instruction that a finding points to. The fields are tried in order until one gives a location.
struct Locator {
  std::optional<MetricId> metric;  // where this metric over instructions or lines is largest
  std::string excess;              // where global_sectors or shared_wavefronts exceed the ideal the most
  // The instruction with the most PC samples of these stall reasons, or the instruction that it waits for.
  Strings stalls;
  // The most executed instruction of these families or opcodes. With `idle_lanes`, the one with the most inactive
  // lanes, out of all instructions if no family or opcode is named.
  Strings families;
  Strings opcodes;
  bool idle_lanes = false;
  bool serialising_call = false;  // comes before the others: the first call in a function whose wgmma is serialised
  bool blocks = false;            // also show when each block ran
  bool live_registers = false;    // also say where the most registers are live, and what they hold
};

// Who wrote a kernel, which decides what its user can change.
enum class Author { cuda, triton, library, xla };
inline const Strings author_names{"cuda", "triton", "library", "xla"};

// What a program is written with, which decides the code of a remedy.
enum class Framework { cuda, pytorch, jax };
inline const Strings framework_names{"cuda", "pytorch", "jax"};

struct Advice {
  Template text;
  std::vector<Remark> cases;  // further advice, each added if its condition holds
};

// A change to time a kernel with. docs/experiments.md describes its keys.
struct ExperimentDefinition {
  enum class Change { remove, broadcast, warm_l2, recompile, carve_out };
  std::string id, title, doc, where;
  std::string cause;  // its label in a time account; without one, it explains nothing by itself
  Change change = Change::remove;
  std::optional<MetricId> instructions;  // a sum over instructions, which chooses those that add to it
  MetricId duration = 0;
  bool by_line = false, only_for_rules = false;
  // What a real fix gains, compared with the experiment.
  enum class Fix { gains_less, gains_the_same, may_gain_more };
  Fix fix = Fix::gains_the_same;
  Formula when;
  Formula registers, carveout;                                    // the latter is a share
  std::vector<std::pair<std::string, std::string>> replacements;  // in the PTX
  Template advice;

  [[nodiscard]] bool is_a_real_fix() const { return change == Change::recompile || change == Change::carve_out; }
};

// How the time that a finding promises was found.
enum class Basis { measured, counted, estimated };
inline const Strings basis_names{"measured", "counted", "estimated"};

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
  std::string cause;  // the rule's label in a time account
  Severity severity = Severity::warning;
  bool enabled = true, built_in = false;
  bool last_resort = false;  // evaluated only if the other rules leave most of the time above the floor unexplained
  Strings sections;          // the sections that enable the rule; if empty, any section does
  Strings symptom_of;        // if one of these rules warns, this rule's finding is only `info`
  Strings experiments;       // the first of these that could be made decides the finding
  bool reports_experiments = false;  // it gives a finding for each experiment whose gain no other rule explains
  Basis basis = Basis::estimated;    // of `estimate`
  std::vector<Threshold> thresholds;
  Formula applies, when, estimate;
  // The finding's fraction of the duration in a time account. If empty, the estimated saving is used.
  Formula takes;
  // In nanoseconds. A rule that has this formula applies to the whole program and not to a launch.
  Formula at_stake;
  // If set, the rule is about a change to the program, which `triage` lists under this name.
  std::string remedy;
  bool per_launch = false;  // it is judged for each kind of launch, and `at_stake` is for one launch
  std::map<Framework, Template> code;
  std::optional<double> least_speedup;  // a finding with a lower estimate is only `info`
  Template message;
  // In a launch without counters, these replace `when` and `message`. If the rule names an experiment, only that can
  // then make its finding a warning.
  Formula when_without_counters{};
  Template message_without_counters{};
  Advice advice;
  std::map<Author, Advice> advice_for;  // replaces `advice` for the kernels of these authors
  std::vector<Remark> harmless;         // if one of these conditions holds, the finding is only `info`
  Locator location;
  std::vector<Example> examples;
  Yaml source;

  [[nodiscard]] bool is_about_the_program() const { return !at_stake.empty(); }
  [[nodiscard]] MetricIds inputs(bool with_harmless_texts = true) const;
};

struct Verdict {
  std::string name;
  Remark remark;
};

// A metric whose value is identical in every run, so that a baseline can hold it.
struct Count {
  MetricId metric = 0;
  Locator location;
};

// An nvprof metric name, and the metric that replaces it.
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
  // Looks up a metric, adding a CUPTI counter on its first use. For an unknown name, throws std::invalid_argument with
  // the closest known name.
  MetricId metric_id(const std::string& name);
  Formula formula(const Yaml& node, const std::vector<Rule::Threshold>& thresholds = {});
  // The same for the value of a `when` key, which must be a condition.
  Formula condition(const Yaml& when, const std::vector<Rule::Threshold>& thresholds = {});

  // Reads a list of metric names. A name such as `stall.*` stands for all metrics with that prefix.
  MetricIds metric_list(const Yaml& list);

  // The metrics that `timeline` samples.
  [[nodiscard]] MetricIds sampled_metrics() const;

  [[nodiscard]] const Section* find_section(std::string_view id) const;
  [[nodiscard]] const Rule* find_rule(std::string_view id) const;
  Rule* find_rule(std::string_view id);
  [[nodiscard]] const ExperimentDefinition* find_experiment(std::string_view id) const;
  // Reads the rule's formulas and texts again, after its thresholds were changed.
  void bind_rule(Rule& rule);
  [[nodiscard]] const Family* family_of(std::string_view opcode) const;

  std::deque<Metric> metrics;
  std::vector<Section> sections;  // in order
  std::vector<Rule> rules;        // by id
  std::vector<ExperimentDefinition> experiments;
  std::vector<Verdict> verdicts;  // the first that holds is given
  std::vector<Verdict> sampled_verdicts;
  std::vector<Remark> quality_notes;
  std::vector<Remark> hints;        // likely causes, guessed from the shape and code of a launch that has no counters
  std::vector<Remark> floor_notes;  // what the floor model assumes, and what being near the floor means
  Strings library_kernels;          // name substrings that the user's definitions mark as library kernels
  std::map<std::string, std::map<MetricId, double>> chips;  // constants that differ from their metric's value on a chip
  InstructionTerms instruction_terms;
  std::vector<Family> families;
  std::map<std::string, std::string> instruction_counters;  // role -> SASS metric
  std::map<std::string, Alias> aliases;
  std::map<std::string, Term> terms;
  std::vector<Count> gated_counts;        // what a baseline holds
  MetricIds first_round;                  // what `check` measures of every launch
  MetricIds one_pass;                     // what is measured of a launch that cannot be replayed
  MetricIds explaining;                   // the metrics that `diff` may cite to explain a change
  std::map<std::string, MetricId> roles;  // the metrics that C++ code looks up by purpose, such as "duration"

 private:
  friend class MetricLoader;
  friend class CatalogLoader;
  friend class ExperimentLoader;
  Template text_template(const Yaml& node, const std::vector<Rule::Threshold>& thresholds = {});
  std::vector<Remark> remarks(const Yaml& list, const std::vector<Rule::Threshold>& thresholds = {});

  Advice advice(const Yaml& text, const Yaml& cases, const std::vector<Rule::Threshold>& thresholds);

  void note_mention(MetricId id, const Yaml& node);

  std::map<std::string, MetricId> ids_;
  std::map<std::string, std::size_t, std::less<>> family_by_opcode_;
};

inline constexpr std::string_view sampled_prefix = "sampled.";

// Precedes the name of an embedded file in messages.
inline constexpr std::string_view built_in_prefix = "built-in ";

// Whether the file is a lesson or a lab. Those may share a folder with metric definitions.
inline bool is_course_file(const Yaml& file) {
  return file.is_map() && (file.find("lesson") != nullptr || file.find("lab") != nullptr);
}

inline const Strings config_names{"warpgauge.yaml", "warpgauge.yml"};
inline const Strings set_names{"basic", "detailed", "full", "roofline"};

// The contents of the files embedded at build time whose paths start with `prefix`, keyed by path.
std::map<std::string, std::string_view> embedded_files(std::string_view prefix);
// The .yaml and .yml files below a folder, in order; or the path itself, if it is a file.
std::vector<Path> yaml_files_below(const Path& folder);

}  // namespace warpgauge
