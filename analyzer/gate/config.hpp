#pragma once

#include <map>
#include <optional>

#include "base/pattern.hpp"
#include "definitions/catalog.hpp"

namespace warpgauge {

// A regex; or a kernel's name as a report gives it, whose brackets and stars then mean themselves.
class KernelPattern {
 public:
  // Throws InputError.
  explicit KernelPattern(std::string text);
  // `spelled` are all the ways in which reports give the kernel.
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
    std::string rule;  // or "budget" or "regression"
    KernelPattern kernel;
    std::string reason, where;
  };

  // The folders of definitions, which must be loaded before the rest can be read.
  static std::vector<Path> definition_folders(const Yaml& file, const Path& folder);
  // Also changes the catalog's rules as the file says.
  static GateConfig read(const Yaml& file, const Path& folder, Catalog& catalog);

  std::vector<Program> programs;
  std::vector<Budget> budgets;
  std::vector<Waiver> waivers;
  std::optional<Severity> fail_on = Severity::warning;  // nothing: findings never fail
  Path baseline;
  bool has_tolerances = false;
  double count_tolerance = 0.02;
  double time_tolerance = 0.1;  // the least; a measured spread can widen it
};

inline const Strings fail_on_names{"info", "warning", "error", "never"};
std::optional<Severity> fail_on_named(std::size_t choice);

}  // namespace warpgauge
