#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "analysis/source/access_profile.hpp"
#include "analysis/source/instruction_sums.hpp"
#include "analysis/source/listing.hpp"

namespace warpgauge {

// What was counted and sampled at one instruction, or summed over several.
struct Activity {
  double executed = 0, threads = 0, samples = 0;
  double global_sectors = 0, excess_sectors = 0, shared_wavefronts = 0, excess_wavefronts = 0;
  std::map<std::string, double> stalls;  // samples by reason
  std::map<Wait, double> waits{};        // the same by what they wait for, in a kernel with mbarriers or warpgroup MMA

  void add(const Activity& other);
  [[nodiscard]] std::string main_stall() const;
};

// A launch's counts and samples, joined with its code. Rows and lines are indices into the listing's.
class SourceProfile {
 public:
  using Activities = std::map<std::size_t, Activity>;
  struct Blame {
    std::size_t producer = 0;  // a row
    std::string text;          // "line 12 waits on scoreboard 2, set by LDG at line 9"
  };

  SourceProfile(const Catalog& catalog, const Capture& capture, const CodeIndex& index,
                std::shared_ptr<const Listing> listing, const Launch& launch);
  // For code that was not run, and so has no counts or samples.
  explicit SourceProfile(std::shared_ptr<const Listing> listing) : code(std::move(listing)), facts(code->facts) {}

  [[nodiscard]] const Activity& at_row(std::size_t row) const;
  [[nodiscard]] const Activity& at_line(std::size_t line) const;
  // The activity's fraction of the kernel's PC samples, or of its executed instructions if there are no samples.
  [[nodiscard]] double heat(const Activity& activity) const;
  [[nodiscard]] std::vector<std::size_t> hot_lines(std::size_t most) const { return hottest(active_lines, most); }
  [[nodiscard]] std::vector<std::size_t> hot_rows(std::size_t most) const { return hottest(active_rows, most); }
  // The instruction that the row waits for, if `stall` is a long- or short-scoreboard stall.
  [[nodiscard]] std::optional<Blame> blame(std::size_t row, const std::string& stall) const;
  [[nodiscard]] std::optional<Location> locate(const Locator& locator) const;
  // The line's most executed instruction.
  [[nodiscard]] std::optional<Location> locate_line(std::size_t line) const;
  // The place of the instructions with the highest scores.
  using Scores = std::vector<std::pair<std::size_t, double>>;  // by row
  [[nodiscard]] std::optional<Location> best_location(const Scores& where_counted) const;
  // The same scores by source line. Those of a math routine count at its callers.
  [[nodiscard]] std::map<std::size_t, double> by_line(const Scores& where_counted) const;
  // The index of the one pointer argument that an access's address comes from, or -1.
  [[nodiscard]] int argument_of(const Purpose& access) const;
  // Requires instruction counts and a disassembly.
  [[nodiscard]] const InstructionSum& sum_of(const Metric& metric) const;

  std::shared_ptr<const Listing> code;
  Activities active_rows, active_lines;  // only the rows and lines that have counts or samples
  Activity total;
  double samples_without_line = 0;
  Facts facts;  // the SASS metrics' sums, and source__*
  // The distinct sets of kernel arguments from which the executed accesses to global memory compute their addresses. An
  // empty set means that the address could be anywhere.
  struct Reach {
    std::unordered_set<ArgumentMask> by_threads, in_bulk, by_descriptor;
  };
  Reach loads_from, stores_to;
  std::shared_ptr<const AccessProfile> accesses;  // null unless the address probe has run
  bool has_counts = false, has_samples = false;

 private:
  using Functions = std::vector<const FunctionCode*>;

  void add(std::optional<std::size_t> row, const Activity& activity);
  void add_counts(const Catalog& catalog, const InstructionTable& table, const Functions& functions);
  void add_samples(const InstructionTable& table, const Functions& functions);
  void add_executed_facts(const Catalog& catalog);
  [[nodiscard]] std::vector<std::size_t> hottest(const Activities& activities, std::size_t most) const;
  void add_accesses();
  void add_local_sectors();
  void add_pipeline_facts(const Launch& launch);
  template <class Score>
  Scores scores_of(Score score) const;
  [[nodiscard]] Scores at_callers(const Scores& scores) const;
  [[nodiscard]] std::optional<std::size_t> best_row(const Scores& scores) const;

  const Catalog* catalog_ = nullptr;
  std::map<int, ArgumentMask> pointers_by_argument_;
  mutable std::map<std::string, InstructionSum> sums_;
  mutable std::map<const Locator*, std::optional<Location>> located_;
};

}  // namespace warpgauge
