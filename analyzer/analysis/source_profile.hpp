#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/launch_facts.hpp"
#include "catalog/catalog.hpp"
#include "sass/control_flow.hpp"

namespace warpgauge {

// What was counted and sampled at one instruction, or summed over several.
struct Activity {
  double executed = 0, threads = 0, samples = 0;
  double global_sectors = 0, excess_sectors = 0, shared_wavefronts = 0, excess_wavefronts = 0;
  std::map<std::string, double> stalls;  // samples by reason

  void add(const Activity& other);
  [[nodiscard]] std::string main_stall() const;
};

struct Location {
  std::string function, instruction;  // SASS text; empty without a disassembler
  std::uint32_t offset = 0;
  std::string file, text;  // empty without -lineinfo
  std::uint32_t line = 0;
  std::string blame;  // who waits for it, if it is a stall's producer
};

// A launch's counts and samples, joined with its code.
class SourceProfile {
 public:
  struct Row {
    const FunctionCode* function = nullptr;
    const Instruction* instruction = nullptr;
    const Family* family = nullptr;
    std::optional<SourcePlace> place;
    Activity activity;
  };
  struct Line {
    std::string file, text;
    std::uint32_t line = 0;
    Activity activity;
  };
  struct Blame {
    std::size_t producer = 0;  // a row
    std::string text;          // "line 12 waits on scoreboard 2, set by LDG at line 9"
  };

  SourceProfile(const Catalog& catalog, const Capture& capture, const Launch& launch);
  // Code that was not run.
  SourceProfile(const Catalog& catalog, const Capture& capture, const FunctionCode& function);

  // Samples if there are any, otherwise executions, as a share of the kernel's.
  [[nodiscard]] double heat(const Activity& activity) const;
  [[nodiscard]] std::vector<const Line*> hot_lines(std::size_t most) const;
  [[nodiscard]] std::vector<std::size_t> hot_rows(std::size_t most) const;
  // What the row waits for, if it waits on a scoreboard with that reason.
  [[nodiscard]] std::optional<Blame> blame(std::size_t row, const std::string& stall) const;
  [[nodiscard]] Location location_of(std::size_t row) const;
  [[nodiscard]] std::optional<Location> locate(const Locator& locator) const;
  [[nodiscard]] std::string source_text(const std::string& file, std::uint32_t line) const;

  std::vector<Row> rows;    // every instruction, in order
  std::vector<Line> lines;  // by file and number
  std::vector<const FunctionCode*> functions;
  Activity total;
  Facts facts;  // the SASS metrics' sums, and source__*
  bool has_counts = false, has_samples = false, has_text = false;

 private:
  void add_function(const FunctionCode& function);
  Row* find_row(const InstructionTable& table, const InstructionTable::Row& row);
  void add_counts(const InstructionTable& table);
  void add_samples(const InstructionTable& table);
  void summarize();
  void add_code_facts();
  [[nodiscard]] std::string place_text(std::size_t row, std::size_t beside) const;
  template <class Score>
  std::optional<std::size_t> best_row(Score score) const;

  const Catalog& catalog_;
  const Capture& capture_;
  std::map<const FunctionCode*, std::size_t> first_row_;
  mutable std::map<const FunctionCode*, ControlFlow> flows_;
  mutable std::map<const Locator*, std::optional<Location>> located_;
};

}  // namespace warpgauge
