#pragma once

// The collector inside the program. No NVIDIA header is included here.
//
// Parts. The Tracker lives as long as the process, and follows its contexts, memory, modules and graphs through
// CUPTI's callbacks. A Session serves one request: it selects launches and measures them. Sessions follow each other.
//
// Threads. Measuring runs on the program's own threads, inside the callbacks of their driver calls. One thread of ours
// calls `do_periodic_work`. Short-lived ones load libraries and build or evaluate counter configurations; they take no
// lock below. CUDA calls inside a callback are outside CUPTI's contract, though they work; all of ours are made below
// `Tracker::guarded`, which keeps them from being seen as the program's.
//
// Locks, in the order in which they may be taken:
//   1. the CallGate: every hooked call holds a pass from its entry to its exit, and a measurement holds the closure.
//      Whatever a session keeps on the GPU is touched only under the closure;
//   2. the Tracker's mutex, for its session and its table of functions;
//   3. the Session's, for its selector; the SessionResources', for its devices;
//   4. those of Modules, then MemoryMap, and of Contexts, Graphs and StreamCaptures;
//   5. the Reporter's.
// The program's threads hold locks of their own around a launch, so none of them may wait for the GIL without a bound.
// A library's constructor or destructor launches kernels with the dynamic loader's lock held, so a thread of ours that
// is waited for must not call dlopen or dlsym. CUPTI does in the first replay, so `do_periodic_work` lets a loading end
// before one.
//
// Life cycle.
//   start   The driver loads the injected library in cuInit, which makes a collector and starts one session. Or the
//           program makes one itself, through api/, at any time, and starts a session for each block.
//   stop    Deferred launches are replayed, and memory and counters are given back. Another session may start.
//   fork    If CUDA had started, it does not work in the child, and our threads are gone from it, so there every entry
//           returns at once. Otherwise the child has a collector of its own.
//   exit    `finish` replays what is deferred and retires the Tracker. It frees nothing, because other threads may
//           still call CUDA. Its handler is registered again whenever a library may have added one that must follow it.
//   signal  Our threads block all signals. Once a launch has been deferred, inject/signal_delay.hpp holds Ctrl-C and
//           SIGTERM back until it is done. Any other signal that ends the process loses its deferred launches; the
//           launcher, which was told of each, reports them as lost.
//   failure An error that no launch can be charged with retires the Tracker, and the program runs on unwatched. If its
//           memory cannot be made right, it is stopped.

#include <memory>

#include "collect/measurer.hpp"
#include "collect/selection/nvtx_ranges.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

class Collector {
 public:
  virtual ~Collector() = default;
  // Both throw DeviceError. Other threads may still report for a moment after `stop`.
  virtual void start(const Request& request, std::shared_ptr<Reporter> reporter) = 0;
  virtual void stop() = 0;
  // Called every few dozen milliseconds.
  virtual void do_periodic_work() = 0;
  // Finishes the launches that are under way or deferred, and from now on each before the program goes on. Sends the
  // records of a trace.
  virtual void stop_deferring() {}
  // Called when the program exits, perhaps more than once.
  virtual void finish() = 0;
};

struct Lifetime {
  // The collector then leaves the program alone for good as soon as that session has all of its launches.
  bool one_session = false;
  // Has `finish` called before the exit handlers that are registered so far.
  void (*finish_at_exit)() = nullptr;
  // Called whenever launches are left waiting for their replay, or records for a flush.
  void (*has_deferred)() = [] {};
  // CUDA may have started already, so what the program has made of it so far must be looked for.
  bool may_be_late = false;
};

// A process can have one collector, which it must never destroy. Both throw DeviceError if CUPTI cannot be had.
std::unique_ptr<Collector> make_launch_collector(NvtxRanges& ranges, Lifetime lifetime);
std::unique_ptr<Collector> make_timeline_collector(NvtxRanges& ranges, Lifetime lifetime);

// True in a process that was forked after CUDA had started.
bool is_forked_child();

// From the entry to the exit of a call of the program's that is followed.
inline thread_local bool inside_call = false;
// Whether this thread is inside the collector, or a driver call that measuring waits for.
bool is_inside_a_call();

// Answers NVTX's InitializeInjectionNvtx2.
int connect_nvtx(void* get_export_table, NvtxRanges& ranges);

}  // namespace warpgauge
