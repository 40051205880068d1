#pragma once

// Measurements as plain data. Nothing here is derived, so new metrics and rules work on old captures.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "capture/addresses.hpp"
#include "capture/argument_sets.hpp"
#include "capture/experiment.hpp"
#include "capture/note.hpp"
#include "capture/problem.hpp"
#include "capture/provenance.hpp"
#include "capture/selection.hpp"
#include "capture/trace.hpp"

namespace warpgauge {

// Numbers by name. Launches share their sorted list of names. NaN means that the hardware returned no value.
struct Values {
  std::shared_ptr<const Strings> names = std::make_shared<Strings>();
  std::vector<double> numbers;

  static Values from(const std::map<std::string, double>& entries);
  [[nodiscard]] std::optional<double> find(std::string_view name) const;
  // Adds the entries of `more` whose names are not present yet.
  void merge(const Values& more);
};

struct DeviceInfo {
  int ordinal = 0;
  std::string name, chip, uuid, compute_capability, driver, cupti_version, cupti_path;
  Values facts;              // device__*
  Strings absent_counters;   // asked for, but not on this chip
  Strings planned_counters;  // sorted; every counter that the run could have collected, though a launch may have fewer
};

// Numbers for each instruction of a launch: counts, or samples by stall reason.
struct InstructionTable {
  struct Row {
    std::uint32_t function = 0;  // index into `functions`
    std::uint32_t offset = 0;
    std::vector<std::uint64_t> values;  // one per column
    bool operator==(const Row&) const = default;
  };
  std::string module;  // identifies the cubin
  Strings functions;
  Strings columns;
  std::vector<Row> rows;
  std::uint64_t runs = 1;  // launches summed in the table
  std::uint64_t dropped = 0;
  bool operator==(const InstructionTable&) const = default;
};

// The tensor that a TMA descriptor describes.
struct TensorExtent {
  std::uint64_t bytes = 0;
  std::uint64_t tiled_bytes = 0;  // with each dimension rounded up to whole tiles
  bool operator==(const TensorExtent&) const = default;
};

// A pointer-sized word of a launch's arguments that points into an allocation.
struct ArgumentPointer {
  std::uint32_t offset = 0;              // byte offset within the arguments
  std::uint32_t allocation = 0;          // equal for pointers into the same allocation
  std::uint64_t bytes = 0;               // from the pointer to the end of the allocation
  std::optional<TensorExtent> tensor{};  // if a TMA descriptor starts with this word, or is all that it points to
  bool is_managed = false;
  bool operator==(const ArgumentPointer&) const = default;
};

enum class Status { measured, partial, skipped };

struct Launch {
  std::uint64_t sequence = 0;    // index among the selected launches of its process
  std::uint64_t occurrence = 0;  // index among the matching launches of this kernel name
  std::uint64_t repeats = 0;     // later launches of the same kernel and shape that were not measured
  // The repeats that had other scalar arguments, but exceeded the limits of ArgumentSets.
  std::uint64_t unlike_repeats = 0;
  std::int64_t process = 0;
  std::string process_name, host, rank;
  std::uint32_t device = 0;  // index into Capture::devices
  std::uint64_t context = 0, stream = 0;
  std::string mangled;
  Library library;         // the shared object that made the launch
  std::uint32_t code = 0;  // distinguishes the binaries of this name and shape within a process and device
  std::string settings;    // Triton's compile-time settings, such as num_warps
  std::string test;        // the pytest test or fixture that launched it
  Scalars scalars;
  std::map<std::string, std::string> tensors;  // the type and shape of a Triton kernel's tensors, by parameter
  std::string source_text;  // of a CuPy kernel, only on its way from the collector into `Capture::sources`
  Dim3 grid{1, 1, 1}, block{1, 1, 1};
  std::uint64_t dynamic_shared = 0;
  Strings nvtx_ranges;
  bool graph_node = false;
  std::vector<ArgumentPointer> pointers;  // none in application replay
  std::string module;                     // identifies its cubin, if its code was asked for
  std::uint64_t like_before = 0;          // earlier matching launches of the same kernel and shape
  std::optional<double> traced_ns;        // the duration in the traced run, which had no replays

  Status status = Status::measured;
  Problems problems;  // empty if the status is `measured`
  Notes notes;
  std::uint32_t passes = 0;
  std::string replay_mode, cache_control;
  Values facts;  // launch__*
  Values counters;
  std::vector<double> timings;  // nanoseconds, one per timed repeat
  std::shared_ptr<const InstructionTable> counts, samples;
  std::vector<Experiment> experiments;
  std::optional<Addresses> addresses;
  bool without_counters = false;  // they were denied, busy or not wanted, so `addresses` has to stand in for them
  std::vector<std::uint32_t> parameters;  // the offset of each within the arguments

  // Records the problem, and sets the status to `worst` unless it is worse already.
  void fail(Status worst, const Problem& why);
  [[nodiscard]] KernelShape shape() const { return {mangled, grid, block, dynamic_shared}; }
  [[nodiscard]] bool is_closed() const { return is_closed_kernel(library, mangled); }
  [[nodiscard]] bool is_a_librarys() const { return is_closed() || is_library_kernel(library, KernelName(mangled)); }
  // The descriptions and remedies of all problems, as one text.
  [[nodiscard]] std::string problem() const { return join(texts_of(problems), " "); }
};

// The interquartile range: the longest timing minus the shortest, after dropping a quarter of them at each end.
double middle_range(std::vector<double> timings);

// "(256,256,1)x(32,8,1)"
std::string format_shape(const KernelShape& shape);
inline std::string format_shape(const Launch& launch) { return format_shape(launch.shape()); }

struct SourcePlace {
  std::uint32_t file = 0;  // index into FunctionCode::files
  std::uint32_t line = 0;
  auto operator<=>(const SourcePlace&) const = default;
};

struct Instruction {
  std::uint32_t offset = 0;
  std::string text;                 // empty if no disassembler was found
  std::uint32_t control = 0;        // the scheduling fields, bits 105 to 125; see sass/instruction.hpp
  std::string label;                // set on a branch target
  std::vector<SourcePlace> places;  // innermost inlined call first
  std::uint32_t ptx_line = 0;
};

using Lines = std::map<std::uint32_t, std::string>;

struct FunctionCode {
  std::string module, name, arch, compiler;
  bool debug_build = false;
  std::optional<std::uint32_t> registers, stack_bytes, shared_bytes;
  Strings files;
  std::vector<Instruction> instructions;
  Lines ptx;

  // Makes a SourcePlace, adding `path` to `files` if it is new.
  SourcePlace place(const std::string& path, std::uint32_t line);
};

struct Capture {
  std::string tool_version;
  Strings command;
  std::string folder;                   // where the program was started
  Strings sections, requested_metrics;  // what was asked for
  Problems problems;                    // what could not be measured in the run as a whole
  Notes notes;
  std::string program_failure;  // empty if the program succeeded
  std::vector<DeviceInfo> devices;
  std::vector<Launch> launches;
  std::vector<FunctionCode> functions;
  std::map<std::string, Lines> sources;
  bool filtered = false;           // options left some of the program's kernels out
  bool has_every_kernel = false;   // if true, a kernel that is not in the capture was never launched
  bool has_ranges = false;         // NVTX ranges were recorded
  std::vector<Selection> filters;  // every filter that left kernels out; empty if they are unknown
  // Traces are stored unfiltered. The names, devices and ranges that `traced` selects are applied when they are read.
  std::vector<Trace> traces;
  Selection traced;
  // -s, -c or --last picked some of the saved launches, so the rest of the trace has lost its measurements. Not saved.
  bool picked_by_position = false;

  void append(Capture other);
  // Records that this selection was also applied to the capture.
  void note_filter(const Selection& selection);
};

}  // namespace warpgauge
