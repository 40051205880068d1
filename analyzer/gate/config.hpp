#pragma once

#include <map>
#include <optional>

#include "base/pattern.hpp"
#include "definitions/catalog.hpp"

namespace warpgauge {

// Matches kernels by a regex, or by a name copied from a report, in which brackets and stars are taken literally.
class KernelPattern {
 public:
  // Throws InputError.
  explicit KernelPattern(std::string text);
  // The regex is searched for in `searched`. The literal text is compared with `spelled`, which lists every way in
  // which reports name the kernel.
  [[nodiscard]] bool matches(const Strings& searched, const Strings& spelled) const;
  [[nodiscard]] const std::string& source() const { return text_; }

 private:
  std::string text_;
  std::optional<Pattern> regex_;
};

// A repository's warpgauge.yaml. Its paths are relative to its own folder.
struct GateConfig {
  struct Program {
    Strings command, include, exclude;
    Path folder;
    std::map<std::string, std::string> environment;
  };
  struct Budget {
    KernelPattern kernel;
    MetricId metric = 0;
    std::optional<double> least, most;
    std::string where;
  };
  struct Waiver {
    std::string rule;  // a rule's id, or "budget" or "regression"
    KernelPattern kernel;
    std::string reason, where;
  };

  // The folders of definitions, which must be loaded before the rest can be read.
  static std::vector<Path> definition_folders(const Yaml& file, const Path& folder);
  // Also applies the file's severities and thresholds to the rules in `catalog`.
  static GateConfig read(const Yaml& file, const Path& folder, Catalog& catalog);

  std::vector<Program> programs;
  std::vector<Budget> budgets;
  std::vector<Waiver> waivers;
  std::optional<Severity> fail_on = Severity::warning;  // nullopt: findings never fail the check
  Path baseline;
  bool has_tolerances = false;
  double count_tolerance = 0.02;
  double time_tolerance = 0.1;  // a minimum; the measured spread can widen it
};

inline const Strings fail_on_names{"info", "warning", "error", "never"};
std::optional<Severity> fail_on_named(std::size_t choice);

}  // namespace warpgauge
