#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/metrics/launch_facts.hpp"
#include "definitions/catalog.hpp"
#include "sass/control_flow.hpp"
#include "sass/pipeline.hpp"

namespace warpgauge {

struct Location {
  struct Line {
    std::string file, text;
    std::uint32_t line = 0;
  };
  std::string function, instruction;  // SASS text; empty without a disassembler
  std::uint32_t offset = 0;
  std::string file, text;  // empty without -lineinfo
  std::uint32_t line = 0;
  std::string blame;        // says which line waits for this instruction, or what fills the registers that it spills
  std::vector<Line> peers;  // other lines that are about as much to blame
};

struct RegisterPressure;

// The instructions and source lines of a kernel and its callees, with the results of static analysis. The catalog and
// the capture must outlive this object.
class Listing {
 public:
  struct Row {
    const FunctionCode* function = nullptr;
    const Instruction* instruction = nullptr;
    const Decoded& decoded;
    const Family* family = nullptr;
    std::optional<SourcePlace> place;
    std::size_t line = 0;  // index into `lines`; valid only if `place` is set
  };
  struct Line {
    std::string_view file, text;
    std::uint32_t line = 0;
  };

  Listing(const Catalog& catalog, const Capture& capture, std::vector<const FunctionCode*> code);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

  [[nodiscard]] const FunctionCode* function_named(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> row_at(const FunctionCode* function, std::uint32_t offset) const;
  // The instructions that the row may wait for. In the result, `Producer::instruction` is an index into `rows`.
  [[nodiscard]] const std::vector<ControlFlow::Producer>& producers_of(std::size_t row) const;
  [[nodiscard]] const Purpose& purpose_of(std::size_t row) const;
  // If the row is inside a math-library subroutine, the rows that call that subroutine. Otherwise empty.
  [[nodiscard]] std::vector<std::size_t> callers_of(std::size_t row) const;
  // The part of the listing that is one of `functions`, which must have instructions.
  struct Analysed {
    std::size_t first_row;
    std::span<const Decoded> code;
    std::span<const Purpose> purposes;
  };
  [[nodiscard]] Analysed analysed(const FunctionCode& function) const;
  [[nodiscard]] std::span<const Decoded> decoded(const FunctionCode& function) const;
  [[nodiscard]] Location location_of(std::size_t row) const;
  // "gemm.cu:12", or "line 12" if the row `beside` is in the same file, or "offset 0x0120" without -lineinfo.
  [[nodiscard]] std::string place_text(std::size_t row, std::optional<std::size_t> beside = {}) const;
  // The same, with the caller of an inlined function: "gemm.cu:12 from line 80". Waits tend to share one helper.
  [[nodiscard]] std::string call_text(std::size_t row) const;
  // Null without a disassembly.
  [[nodiscard]] const RegisterPressure* register_pressure() const;
  // By their first rows, the functions that have mbarrier waits or warpgroup MMA.
  [[nodiscard]] const std::map<std::size_t, Pipeline>& pipelines() const;
  // The entry of the row's function among those, or null.
  [[nodiscard]] const std::pair<const std::size_t, Pipeline>* pipeline_at(std::size_t row) const;
  // Nullopt outside those functions, and in one that has no main loop.
  [[nodiscard]] std::optional<Phase> phase_of(std::size_t row) const;
  // For a PC sample in one of those functions. In the result, `instruction` is an index into `rows`.
  [[nodiscard]] std::optional<Waits::Found> wait_behind(std::size_t row, std::string_view stall) const;

  std::vector<const FunctionCode*> functions;
  std::vector<Row> rows;    // every instruction, in order
  std::vector<Line> lines;  // by file and number
  Facts facts;              // source__code_size and source__static_*
  bool has_text = false;

 private:
  void place_long_divisions(const Capture& capture);
  void place_triton_calls(const Capture& capture);
  void add_lines(const Capture& capture);
  void add_facts(const Catalog& catalog);

  std::vector<Decoded> decoded_;
  std::map<const FunctionCode*, std::size_t> first_row_;
  mutable std::map<const FunctionCode*, ControlFlow> flows_;
  mutable std::map<std::size_t, std::vector<ControlFlow::Producer>> producers_;
  mutable std::map<const FunctionCode*, std::vector<ControlFlow::Subroutine>> subroutines_;
  mutable std::vector<Purpose> purposes_;
  mutable std::shared_ptr<const RegisterPressure> register_pressure_;
  mutable std::optional<std::map<std::size_t, Pipeline>> pipelines_;
};

// Looks up the functions that an InstructionTable names. The capture must outlive this object.
class CodeIndex {
 public:
  explicit CodeIndex(const Capture& capture);

  // Indexed like `table.functions`. An entry is null if the capture lacks that function's code.
  [[nodiscard]] std::vector<const FunctionCode*> functions_of(const InstructionTable& table) const;
  // The distinct functions of the launch's count and sample tables whose code the capture has. If the launch has
  // neither table, the kernel itself.
  [[nodiscard]] std::vector<const FunctionCode*> functions_of(const Launch& launch) const;

 private:
  std::map<std::string_view, std::map<std::string_view, const FunctionCode*>> by_module_;
};

}  // namespace warpgauge
