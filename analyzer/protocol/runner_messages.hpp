#pragma once

// How the runner is driven. It is installed with the command, so this is no stable format.
//
//   warpgauge-runner serve PARENT_PID       Its stdin is a Channel. It answers each command with RunnerEvents, and
//                                           while it measures, it also says what any collector says.
//   warpgauge-runner launch CAPSULE ERROR   It launches the capsule once, for an injected collector. If it cannot, it
//                                           writes the reason to the file ERROR.

#include "capsule/capsule.hpp"
#include "capsule/outcome.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

inline constexpr const char* runner_file = "warpgauge-runner";
// After this long without a command, a runner gives back the counters and its GPU memory.
inline constexpr double runner_idle_seconds = 5;

// Each new process has another layout of addresses, and so is another chance to get those of the program.
inline constexpr int most_runner_starts = 12;

// The code to run on a capsule's inputs.
struct Variant {
  std::string cubin;  // a file; empty for the capsule's own
  KernelShape shape;
};

// One launch of a running program, or one of its graphs, with the memory that it needs.
struct SavedWork {
  struct Allocation {
    ByteRange memory;
    std::uint64_t object = 0;  // equal for the mappings of one array
    bool is_pinned = false;
  };
  // At most 2 MiB of an allocation.
  struct Piece {
    ByteRange memory;
    std::uint64_t copy = 0;               // where the program keeps its content from before the launch; 0 for zeros
    std::uint64_t before = 0, after = 0;  // fingerprints; 0 for a copy whose fingerprint is not known
    bool is_exposed = false;              // others may have changed it during the launch
  };
  struct Step {
    enum class Kind { kernel, copy, fill };
    Kind kind = Kind::kernel;
    SavedCall call;
    std::string module;              // the identity of a cubin that was sent before
    std::optional<Launch> launch;    // set if the kernel is to be measured
    std::vector<std::uint8_t> node;  // the driver's parameters of a copy or a fill
    std::vector<PlannedExperiment> experiments{};
    AddressPlan addresses{};
  };

  std::vector<Allocation> allocations;
  std::vector<Piece> pieces;
  std::vector<ByteRange> temporaries;  // what a graph allocates for itself
  std::vector<Step> steps;
};

// The last two are for launches that have been measured. A runner that probes addresses can do nothing else, because
// the Compute Sanitizer API and CUPTI cannot share a process.
enum class RunnerTask { measure, experiment, probe_addresses };

namespace message {

// The first command to a runner that tries variants. It is answered by an outcome.
struct OpenCapsule {
  std::string file;
  Tolerance tolerance;
  std::vector<ElementType> argument_types;  // what each argument points to, as far as that is known
  bool verifies = false;                    // only say whether the capsule's own code gives the recorded result
  std::vector<std::size_t> unsafe_arrays;   // the kernel faults or hangs if one of these is scrambled
};
// Answered by an outcome.
struct JudgeVariant {
  Variant variant;
};
// The variants become launches from the request's `first_sequence` on, and its `count` says how many to expect in a
// pass. It ends with `done`.
struct MeasureVariants {
  Request request;
  std::vector<Variant> variants;
};

// Each work is announced by `checking`, and measured only if it gives the program's result. It ends with `done`.
struct MeasureWork {
  // Device memory of the program's collector, which the runner opens through CUDA's IPC.
  struct Buffer {
    ByteRange memory;
    std::vector<std::uint8_t> handle;
  };
  Request request;
  std::string device;       // its UUID
  double budget_spent = 0;  // seconds
  std::vector<Buffer> buffers;
  std::vector<SavedWork> works;
  RunnerTask task = RunnerTask::measure;
  bool holds_gpu_lock = false;  // the program does, for the runner too
};

struct RunnerEvent {
  enum class Kind {
    started,     // `index` is its process ID
    busy,        // it is still at work
    scrambling,  // the array `index`, for the next run
    checking,    // the work `index`
    launching,   // the timeout counts from here
    ran,
    outcome,
    done,
    // The runner ends after each of the following.
    needs_new_process,  // it cannot have the addresses, or cannot take PC samples
    fault,              // of the code that it was running
    no_room,
    error,
  };
  Kind kind = Kind::error;
  std::size_t index = 0;
  VariantOutcome outcome;  // its `detail` also explains the last three kinds
};

}  // namespace message

}  // namespace warpgauge
