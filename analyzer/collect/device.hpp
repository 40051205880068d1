#pragma once

// What replay needs of a GPU. cupti/ implements it; the tests fake it.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "capsule/capsule.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

using Address = std::uint64_t;
using Fingerprint = std::uint64_t;  // 0 if and (all but certainly) only if every byte is 0
using Seconds = std::chrono::duration<double>;

// A call failed. The message names the call, and the remedy if the failure has a known cause.
struct DeviceError : std::runtime_error {
  explicit DeviceError(const std::string& what_failed, ProblemCode cause = ProblemCode::call_failed,
                       const std::string& advice = "")
      : std::runtime_error(advice.empty() ? what_failed : concat(what_failed, ". ", advice)),
        failure(what_failed),
        code(cause),
        remedy(advice) {}
  std::string failure;  // this and the remedy end with no full stop
  ProblemCode code;
  std::string remedy;
};
// A launch cannot be measured, and the program is unharmed.
struct Skip : std::runtime_error {
  explicit Skip(Problem why) : std::runtime_error(why.text()), problem(std::move(why)) {}
  Problem problem;
};
// The program's memory cannot be made right, so the program must not go on.
struct Unrecoverable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A library is being loaded, and its constructor may be waiting for the replay to end.
struct LoaderBusy : std::exception {};

inline constexpr const char* use_application_replay = "Use --replay-mode application.";

inline Problem cannot_replay(const std::string& detail) {
  return {ProblemCode::cannot_replay, detail, use_application_replay};
}

// The problem that a Skip carries. For another error it reads "DOING: ERROR.", with the error's remedy if it has one,
// and otherwise with `remedy`.
Problem problem_from(const std::exception& error, const std::string& doing, const std::string& remedy = "");

struct Span {
  Address base = 0;
  std::uint64_t size = 0;
  [[nodiscard]] Address end() const { return base + size; }
  auto operator<=>(const Span&) const = default;
};

enum class MemoryKind {
  device,
  host_visible,  // managed or mapped: CPU threads may use it at any time
  read_only,     // mapped here without write access
  shared,        // with another process, a graphics API or a network card
  foreign,       // cannot be copied faithfully: the device heap, or another context's or device's memory
};

struct Region {
  Span span;
  MemoryKind kind = MemoryKind::device;
  Address object = 0;            // regions with the same object are one array to the program
  const char* description = "";  // completes "it can reach ..."
  bool pinned = false;
};

struct Copy {
  Address to = 0;
  Address from = 0;  // 0: fill with zeros
  std::uint64_t size = 0;
};

struct Transfer {
  Address device = 0;
  std::span<char> host;
};

// A CUDA array: memory that has no address.
struct OpaqueArray {
  std::uint64_t id = 0;
  std::uint64_t size = 0;
  bool writable = false;
};

// A packed structure can hold a pointer at every fourth byte.
inline constexpr std::size_t pointer_step = 4;

// A cubin of the program's.
struct Code {
  std::string identity, bytes;
};

// A launch with its arguments copied, so that it can run again.
struct Kernel {
  virtual ~Kernel() = default;
  virtual void launch() const = 0;
  // Called after the program's own launch, if `awaits_module`. It completes `roots` and `hazard`.
  virtual void learn_from_launch() {}
  // Called after the program's own launch, and before any other. Fills in the call, and gives the cubin.
  virtual std::shared_ptr<const Code> describe(SavedCall& call) const = 0;

  Launch record;
  std::vector<Address> roots;       // every word of its arguments, then the addresses of its module's globals
  std::size_t argument_words = 0;   // how many of them are arguments
  std::vector<Address> lone_words;  // this and the next two: see Roots
  bool may_be_pageable = false;
  bool signals_host = false;
  std::string hazard;          // why it must not be replayed, if so
  bool awaits_module = false;  // it was loaded before we followed the program, and CUPTI shows it only in a launch
};

// Work is queued in order; calls that return data wait for it. Any call may throw DeviceError.
class Device {
 public:
  virtual ~Device() = default;

  // Waits for all of the process's GPU work. False if the time ran out.
  virtual bool wait_idle(Seconds bound) = 0;

  // False if CUDA had started before we followed the program. Its memory may then be shared in ways that we cannot see.
  [[nodiscard]] virtual bool is_fully_tracked() const { return true; }
  // How many runners of ours may have a context on the GPU.
  virtual unsigned runners() { return 0; }
  // Adds to the regions any that can be reached from these words and are not known yet.
  virtual void discover(std::span<const Address> /*roots*/) {}
  // Runs a step in which CUPTI may patch a kernel, perhaps on another thread. May throw LoaderBusy instead.
  virtual void run_patching_step(const std::function<void()>& step) { step(); }
  // On from the first replay of a group of launches until their memory is put back.
  virtual void set_replaying(bool /*on*/) noexcept {}
  virtual std::vector<Region> regions() = 0;  // sorted, and disjoint
  // The ordinary host memory that kernels could write, sorted. Most systems allow none.
  virtual std::vector<Span> pageable_memory() { return {}; }
  virtual std::vector<OpaqueArray> arrays() = 0;
  virtual std::uint64_t free_bytes() = 0;
  virtual std::uint64_t free_host_bytes() = 0;
  virtual Address allocate(std::uint64_t size) = 0;  // 0 if there is no room
  virtual void release(Span span) noexcept = 0;

  // These two run kernels, so they may not be called inside a pass.
  virtual std::vector<Fingerprint> fingerprint(std::span<const Span> chunks) = 0;
  // For each of the sorted `targets`, the lowest pointer into it that `chunks` hold, or 0.
  virtual std::vector<Address> find_pointers(std::span<const Span> chunks, std::span<const Span> targets) = 0;

  virtual void copy(std::span<const Copy> copies) = 0;
  virtual void read(Address from, std::span<char> to) = 0;
  virtual void write(Address to, std::span<const char> from) = 0;
  // For gigabytes of plain device memory, in pieces of at most a chunk. They are done when the call returns.
  virtual void read_all(std::span<const Transfer> transfers) = 0;
  virtual void write_all(std::span<const Transfer> transfers) = 0;
  virtual void export_array(const OpaqueArray& array, Address to) = 0;
  virtual void import_array(const OpaqueArray& array, Address from) = 0;

  virtual void evict_l2() = 0;
  // Times what is launched in between, on our stream. `read_timer` gives nanoseconds, once the device is idle.
  virtual void start_timer() = 0;
  virtual void stop_timer() = 0;
  virtual double read_timer() = 0;
};

// How many passes the counters have run. A set-up ends with `abandon`, or when `begin` needs other counters or more
// room.
struct PassHistory {
  std::uint32_t in_this_setup = 0;
  std::uint32_t fewest_in_an_earlier_setup = UINT32_MAX;  // in the whole process, of those that ran any
  bool has_counted_instructions = false;                  // in the whole process

  // A fault of CUPTI's. Once instructions have been counted in a process, and one set-up of the counters has ended
  // after fewer passes than this, the first passes of a later set-up can lose a range, fail to decode, or silently give
  // a duration of about 2^40 ns.
  static constexpr std::uint32_t safe_pass_count = 4;
  [[nodiscard]] bool has_run_too_few() const { return in_this_setup < safe_pass_count; }
  [[nodiscard]] bool may_be_stale() const {
    return has_counted_instructions && fewest_in_an_earlier_setup < safe_pass_count && has_run_too_few();
  }
};

// The hardware counters. Between start_pass and stop_pass, each kernel that runs takes one range, and must be launched
// between open_range and close_range.
class Counters {
 public:
  virtual ~Counters() = default;

  // Waits until no other warpgauge process uses the GPU's counters, and keeps them out.
  virtual void reserve() = 0;
  // Takes the hardware, as the first pass does, but measures nothing. Throws if it is busy or forbidden.
  virtual void claim() = 0;
  [[nodiscard]] virtual const CounterPlan& plan() const = 0;
  // Here and below, an empty list stands for all counters of the plan.
  virtual std::uint32_t passes_for(const Strings& counters) = 0;
  // Prepares passes of this many launches each. It is slow if the counters differ from the last call's.
  virtual void begin(std::size_t ranges, const Strings& counters) = 0;
  [[nodiscard]] virtual PassHistory history() const = 0;
  // For application replay: continues an earlier run's image (empty in the first run) with one range.
  virtual void resume(const std::string& image, std::uint32_t pass, const Strings& counters) = 0;
  virtual void start_pass() = 0;
  virtual void open_range() = 0;
  virtual void close_range() = 0;
  virtual bool stop_pass() = 0;  // true after the last
  virtual void decode() = 0;
  virtual std::vector<Values> evaluate() = 0;  // one a range
  virtual std::string image() = 0;
  virtual std::uint32_t passes() = 0;
  // Leaves the hardware ready for a new `begin`, from any state.
  virtual void abandon() noexcept = 0;
};

// PC sampling or instruction counting, around any number of runs of one kernel. Counting may begin only while we hold
// the hardware counters: CUPTI crashes the program if another client does.
class InstructionProfiler {
 public:
  virtual ~InstructionProfiler() = default;
  [[nodiscard]] virtual bool available() const = 0;
  virtual void begin(const Kernel& kernel) = 0;
  virtual InstructionTable end() = 0;
  // Called after the last kernel, and after any failure.
  virtual void close() noexcept = 0;
  // Frees what `close` keeps for later kernels.
  virtual void release() noexcept {}
};

struct Hardware {
  Device& device;
  Counters& counters;
  InstructionProfiler& sampler;
  InstructionProfiler& instruction_counter;
};

}  // namespace warpgauge
