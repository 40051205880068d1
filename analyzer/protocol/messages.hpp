#pragma once

// What a collector and the launcher say to each other. This is not a stable format: handshake.hpp makes sure that
// both ends speak the same version.

#include <map>
#include <string>
#include <variant>

#include "capture/capture.hpp"
#include "protocol/request.hpp"
#include "protocol/runner_messages.hpp"

namespace warpgauge {

inline constexpr const char* socket_variable = "WARPGAUGE_SOCKET";
// Beside the socket: a file with one 64-bit number, which the collector keeps mapped. It counts the kernels, graphs,
// copies and memsets that the process has started, and is 0 once the trace is finished. The file outlasts any ending,
// so what was lost is this number less the `work_count` of the trace parts that arrived.
inline std::string work_count_file(std::int64_t process) { return concat("work-", process); }

// In `Request::capsule_folder`: the capsule of one launch.
inline std::string capsule_name(std::int64_t process, std::uint64_t sequence) { return concat(process, '-', sequence); }

namespace message {

// Answered by a Request.
struct Hello {
  std::int64_t process = 0;
  std::string name, rank;
  std::string protocol;  // see handshake.hpp
  double ranks = 1;      // of the whole job, on all hosts
};

// Answered by a CounterPlan.
struct DeviceReady {
  DeviceInfo device;
};

struct KernelSeen {
  std::string mangled;
};

// Sent before any risk is taken, so that a launch which dies with the program is reported as lost.
struct LaunchBegun {
  Launch launch;  // its `device` is the ordinal
};
struct LaunchDone {
  Launch launch;
};
// These launches, all of one device, are about to be measured. The launcher then checks for other processes on that
// GPU, so that the program need not wait for the check.
struct CountersReserved {
  std::vector<std::uint64_t> sequences;
  unsigned runners = 0;  // so many of the GPU's other processes are ours
};
// Answered by a NextRound. The launches have been sent as LaunchBegun again, with what they have so far.
struct RoundDone {
  std::vector<std::uint64_t> sequences;
};
struct NextRound {
  std::vector<Strings> counters;  // for each of those launches; sorted
};
// Answered by NextExperiments, which is empty once a launch needs no more. The first question for a launch comes after
// its LaunchDone, and has no results.
struct ExperimentsDone {
  std::vector<std::uint64_t> sequences;
  std::vector<Experiment> results{};  // of the first of those launches
};
struct NextExperiments {
  std::vector<std::vector<PlannedExperiment>> experiments;  // for each of those launches
};
// Answered by AddressPlans. It comes after the LaunchDone of each launch, and before their experiments.
struct AddressQuery {
  std::vector<std::uint64_t> sequences;
};
struct AddressPlans {
  std::vector<AddressPlan> plans;  // for each of those launches
};
struct AddressesDone {
  std::uint64_t sequence = 0;
  Addresses addresses;
};
struct LaunchNote {
  std::uint64_t sequence = 0;
  Note note;
};

// What the collector is doing. It is shown until the next Progress, LaunchBegun or LaunchDone.
struct Progress {
  std::string activity;     // empty: none
  double seconds_left = 0;  // of the whole replay; 0: not known
};

struct Cubin {
  std::string module;
  Strings functions;  // to disassemble
  std::string bytes;  // empty if sent before
};

struct KernelTally {
  std::uint64_t launches = 0;
  Position last;
};
// Why a launch of a wanted kernel was left out. Reports list the reasons in this order.
enum class PassedOver {
  in_excluded_range,
  on_other_device,
  profiler_stopped,
  outside_included_ranges,
  outside_saved_ranges,  // this and the next: by a filter on a saved capture
  outside_saved_ranges_or_devices,
  skipped_by_count,
};
struct Tally {
  std::map<std::string, KernelTally> matching;            // by mangled name
  std::map<std::uint64_t, std::uint64_t> repeats;         // by the sequence of the measured launch
  std::map<std::uint64_t, std::uint64_t> unlike_repeats;  // likewise
  std::map<PassedOver, std::uint64_t> passed_over;
  Strings nvtx_ranges;
};

// Application replay keeps each launch's counter image with the launcher between runs. A query is answered by the
// image.
struct ImageQuery {
  Launch launch;
};
struct Image {
  std::uint64_t sequence = 0;
  std::string bytes;
};

struct Trouble {
  Problem problem;
  bool stopped_program = false;
};
struct Notice {
  std::string text;
};

// Everything asked for is measured, and --kill was given.
struct Finished {};
// The process is exiting in good order.
struct Goodbye {};

// The next part of the trace.
struct TracePart {
  Trace trace;
  std::uint64_t work_count = 0;  // how much of the work in `work_count_file` this part records
};
// The next part of the origins: an event without times for each matching launch, in order.
struct OriginsPart {
  // The `track` of a launch that is there only to give an earlier backward pass its lines.
  static constexpr std::uint32_t outside_selection = 1;
  Trace trace;
};

}  // namespace message

using Message =
    std::variant<message::Hello, Request, message::DeviceReady, CounterPlan, message::KernelSeen, message::LaunchBegun,
                 message::LaunchDone, message::LaunchNote, message::Progress, message::Cubin, message::Tally,
                 message::ImageQuery, message::Image, message::Trouble, message::Notice, message::Finished,
                 message::Goodbye, message::TracePart, message::OriginsPart, message::RoundDone, message::NextRound,
                 message::CountersReserved, message::OpenCapsule, message::JudgeVariant, message::MeasureVariants,
                 message::MeasureWork, message::RunnerEvent, message::ExperimentsDone, message::NextExperiments,
                 message::AddressQuery, message::AddressPlans, message::AddressesDone>;

}  // namespace warpgauge
