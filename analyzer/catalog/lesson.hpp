#pragma once

// A lesson's YAML file, loaded and checked. docs/teaching.md describes the format.

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.hpp"

namespace warpgauge {

struct Lesson {
  struct Parameter {
    std::string name, title;
    int least = 1, most = 1, multiple_of = 1;
    std::vector<int> values;

    // From words such as "4" and "1..32": sorted, each once. Throws std::invalid_argument.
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
    Formula formula;  // of a term
  };

  struct Quantity {
    std::string title, unit;
    Formula formula;
    std::size_t symbol = 0;  // if it has a name
  };

  struct Prediction {
    Quantity measured;
    Formula predicted;
    std::string derivation;
    double tolerance = 0;  // a share of the prediction; 0 is exact
    bool plot = false, logarithmic = false;
    std::optional<Quantity> against;  // the plot's x, if it is not the parameter
  };

  // One scheduler, for the cycle-by-cycle picture.
  struct Illustration {
    Formula slots, warps, latency, chains;
  };

  struct Step {
    std::string title, text, conclusion, launch, kernel, source;
    std::optional<int> only_value;  // otherwise the step sweeps
    std::optional<int> example;     // the value that is worked through
    std::vector<Quantity> terms, kept, shown;
    std::vector<Prediction> predictions;
    bool listing = false;
    std::optional<Illustration> illustration;
  };

  // Throws InputError. A prediction that uses a result of its own launch is an error.
  static Lesson load(const Path& file, Catalog& catalog);

  std::string name, title, text, program;
  double order = 0;
  Path folder, recording;
  Parameter parameter;
  std::vector<Step> steps;
  std::vector<Symbol> symbols;
  MetricIds needs;
};

inline constexpr std::string_view listing_prefix = "sass.";

}  // namespace warpgauge
