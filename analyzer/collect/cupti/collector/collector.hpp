#pragma once

// The collector inside the program. No NVIDIA header is included here.
//
// Parts. The Tracker lives as long as the process, and follows its contexts, memory, modules and graphs through
// CUPTI's callbacks. A Session serves one request: it selects launches and measures them. One session runs at a time.
//
// Threads. Measuring runs on the program's own threads, inside the callbacks of their driver calls. One thread of ours
// calls `do_periodic_work`. Short-lived ones load libraries and build or evaluate counter configurations; they take
// none of the locks below. CUDA calls inside a callback are outside CUPTI's contract, though they work. All of ours are
// made inside `Tracker::guarded`, so that their callbacks are not mistaken for the program's.
//
// Locks, in the order in which they may be taken:
//   1. the CallGate. Every hooked call holds a shared lock from its entry to its exit, and a measurement holds the
//      exclusive one ("the gate is closed"). What a session keeps on the GPU is touched only while the gate is closed;
//   2. the Tracker's mutex, for its session and its table of functions;
//   3. the Session's, for its selector; that of SessionResources, for its devices;
//   4. those of Modules, then MemoryMap, and of Contexts, Graphs and StreamCaptures;
//   5. a WarmRunner's, which is held while that runner works. The usual runner's comes before the address probe's;
//   6. the Reporter's.
// Two locks that are not ours can complete a deadlock:
//   - the GIL. Its holder may be waiting for a lock that a launching thread holds, so a wait for it has a timeout,
//     unless origins/python_frames.cpp knows that the thread holds no such lock;
//   - the dynamic loader's. A library's constructor holds it, and may call CUDA and so wait for a measurement. So we
//     call neither dlopen nor dlsym behind the closed gate, and loader_lock.hpp deals with CUPTI's calls.
//
// Life cycle.
//   start   The driver loads the injected library in cuInit, which makes a collector and starts one session. Or the
//           program makes one itself, through api/, at any time, and starts a session for each block.
//   stop    Deferred launches are replayed, and memory and counters are released. Another session may start.
//   fork    If CUDA had started, the child has neither a working CUDA nor our threads, so there every entry point
//           returns at once. Otherwise the child gets a collector of its own.
//   exit    `finish` replays deferred launches and turns the callbacks off. It frees nothing, because other threads may
//           still call CUDA. Exit handlers run in reverse order, so ours is registered again whenever a library that
//           it needs may have registered one. Before any handler runs, the main thread waits for a replay that is
//           under way on another thread.
//   signal  Our threads block all signals. Once a launch has been deferred, inject/signal_delay.hpp holds Ctrl-C,
//           SIGTERM and `_exit` back until it is done. Any other signal that ends the process loses its deferred
//           launches; the launcher, which was told of each, reports them as lost.
//   failure An error that belongs to no single launch shuts the Tracker down, and the program runs on unmeasured. If
//           the program's memory cannot be restored, the program is stopped.

#include <memory>

#include "base/files.hpp"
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
  // Called every few dozen milliseconds. Sends records, replays launches that have been deferred for too long, and
  // releases counters that another process is waiting for.
  virtual void do_periodic_work() = 0;
  // Finishes the launches that are under way or deferred, and from now on each before the program goes on. Sends the
  // records of a trace.
  virtual void stop_deferring() {}
  // Called when the program exits, perhaps more than once.
  virtual void finish() = 0;
};

struct Lifetime {
  // No second session will follow, so the collector shuts down as soon as the first has all of its launches.
  bool one_session = false;
  // Registers an exit handler that calls `finish`. It runs before those that were registered earlier.
  void (*finish_at_exit)() = nullptr;
  // Called whenever launches are left waiting for their replay, or records for a flush.
  void (*has_deferred)() = [] {};
  // CUDA may have started already, so earlier contexts, memory and modules must be searched for.
  bool may_be_late = false;
  Path runner{};  // the runner's program
};

// A process can have one collector, which it must never destroy. Both throw DeviceError if CUPTI cannot be had.
std::unique_ptr<Collector> make_launch_collector(NvtxRanges& ranges, Lifetime lifetime);
std::unique_ptr<Collector> make_timeline_collector(NvtxRanges& ranges, Lifetime lifetime);

// The file of the shared library that holds the collector.
Path collector_library();

// True in a process that was forked after CUDA had started.
bool is_forked_child();

// Set from the entry to the exit of each driver call that the collector follows.
inline thread_local bool inside_call = false;
// Whether this thread is inside the collector, or a driver call that measuring waits for.
bool is_inside_a_call();

// Answers NVTX's InitializeInjectionNvtx2.
int connect_nvtx(void* get_export_table, NvtxRanges& ranges);

}  // namespace warpgauge
