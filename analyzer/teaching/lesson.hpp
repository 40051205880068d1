#pragma once

// A lesson's YAML file, loaded and checked. docs/teaching.md describes the format.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "definitions/catalog.hpp"

namespace warpgauge {

struct Lesson {
  struct Parameter {
    std::string name, title;
    int least = 1, most = 1, multiple_of = 1;
    std::vector<int> values;

    // Parses words such as "4" and "1..32" into sorted, distinct values. Throws std::invalid_argument.
    [[nodiscard]] std::vector<int> parse(const Strings& words) const;
    [[nodiscard]] std::string range_text() const;
  };

  // What a slot of one of the lesson's formulas stands for.
  struct Symbol {
    enum class Kind {
      parameter,
      metric,
      listing,  // sass.instructions, or sass.OPCODE
      term,     // a formula of the same step
      kept,     // measured by an earlier step
    };
    Kind kind = Kind::parameter;
    std::string name, unit;
    MetricId metric = 0;
    Formula formula;  // set for a term or a kept value
    std::string title;
  };

  struct Quantity {
    std::string title, unit;
    Formula formula;
    std::size_t symbol = 0;  // index into `symbols`, if the quantity has a name
  };

  // A text in which {=FORMULA} or {=FORMULA|UNIT} stands for a number.
  struct Prose {
    Strings words;  // the text before each number, and after the last
    std::vector<Quantity> numbers;
  };

  struct Prediction {
    Quantity measured;
    Formula predicted;
    Prose derivation;
    double tolerance = 0;  // a fraction of the predicted value; 0 means exact
    bool asked = false, plot = false, logarithmic = false, stairs = false;
    std::optional<Quantity> against;  // the plot's x, if it is not the parameter
  };

  // The parameters of one warp scheduler, for the cycle-by-cycle diagram.
  struct Illustration {
    Formula slots, warps, latency, chains;
  };

  struct Step {
    std::string title, launch, kernel, source;
    Prose text, conclusion;
    std::optional<int> only_value;  // if unset, the step sweeps the parameter's values
    std::optional<int> example;     // the parameter value of the worked example
    std::vector<Quantity> terms, kept, shown;
    std::vector<Prediction> predictions;
    std::vector<std::size_t> facts;  // the symbols that its questions need
    bool listing = false, account = false, accesses = false;
    std::optional<Illustration> illustration;
  };

  // Throws InputError, also if a prediction uses a value measured in the launch that it predicts.
  static Lesson read(const Yaml& file, const Path& folder, Catalog& catalog);

  std::string name, title, text, program;
  double order = 0;
  bool listed = true, needs_rules = false, traced = false;
  Path folder, recording;
  std::vector<Path> sources;
  Parameter parameter;
  std::vector<Step> steps;
  std::vector<Symbol> symbols;
  MetricIds needs;
  std::set<MetricId> given;
};

inline constexpr std::string_view listing_prefix = "sass.";

}  // namespace warpgauge
