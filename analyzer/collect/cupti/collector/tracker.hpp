#pragma once

#include <cupti.h>

#include <unordered_map>

#include "collect/cupti/collector/collector.hpp"
#include "collect/cupti/collector/session.hpp"
#include "collect/cupti/graphs/graph_hooks.hpp"
#include "collect/cupti/tracking/safety.hpp"

namespace warpgauge {

// Follows the program's driver calls, and hands its launches to the session, if there is one. collector.hpp describes
// its threads and locks.
class Tracker final : public Collector {
 public:
  Tracker(NvtxRanges& ranges, Lifetime lifetime);

  void start(const Request& request, std::shared_ptr<Reporter> reporter) override;
  void stop() override;
  void do_periodic_work() override;
  void stop_deferring() override;
  void finish() override;

 private:
  enum class Role {
    hooked,
    shows_thread,  // followed only to count the threads that use CUDA
    only_traced,   // followed only for a trace
    launch,
    launch_ex,
    launch_cooperative,
    launch_graph,
    launch_one_block,
    launch_grid,
    launch_grid_async
  };
  struct Route {
    Role role = Role::hooked;
    const Hook* hook = nullptr;
    bool per_thread_stream = false;
    const char* name = "";
    Safety safety = Safety::harmless;
    std::string traced_name{};  // empty if a trace leaves the call out
  };
  struct Captured {
    CUstream stream;
    CapturedLaunch launch;
  };
  // What a call holds from its entry to its exit.
  struct ActiveCall {
    std::shared_ptr<Session> session;
    CallGate::SharedLock shared;
    std::optional<Session::Measurement> measurement;
    std::optional<Captured> captured;
    std::optional<std::uint32_t> traced_scope;
    std::uint64_t start = 0;
  };

  // routing.cpp: from CUPTI's callbacks to the hooks and the session.
  static void CUPTIAPI dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
  void add_own_hooks();
  void subscribe();
  void follow_traced_calls(bool on);
  void follow_used_modules();
  void catch_up();
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data);
  void on_entry(ActiveCall& active, const Route& route, const CUpti_CallbackData& data);
  void on_exit(ActiveCall& active, const Route& route, const CUpti_CallbackData& data);
  CallGate::SharedLock enter_gate(Session* session, unsigned releases);

  // launch_calls.cpp: the driver's ways to start one kernel.
  std::optional<LaunchArguments> launch_of(const Route& route, const Call& call);
  void begin_launch(ActiveCall& active, LaunchArguments& launch, const CUpti_CallbackData& data);

  // tracker.cpp
  std::shared_ptr<Session> session();
  enum class Use { launched, in_graph };
  KnownFunction function(Session* session, CUcontext context, CUfunction handle, const char* name, Use use);
  void note_new_thread();
  bool end_measurement(ActiveCall& active, CUresult result);
  // Runs the action unless this thread is inside the collector already. An exception shuts the Tracker down.
  void guarded(const std::function<void()>& action) noexcept;
  void fail(const std::exception& error) noexcept;
  void shut_down(const CallGate::ExclusiveLock& exclusive) noexcept;
  void detach(Session& session);

  NvtxRanges& ranges_;
  Lifetime lifetime_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  Hooks hooks_;
  Strings call_names_;         // by callback id
  std::vector<Route> routes_;  // likewise
  ProcessState process_;
  Graphs graphs_;
  CallGate gate_;
  std::atomic<bool> is_shut_down_{false};
  std::atomic<bool> follows_used_modules_{false};
  std::atomic<int> threads_seen_{0};
  std::atomic<bool> sees_exit_begin_{false};
  bool finishes_at_exit_ = false;  // guarded by the closed gate

  std::mutex mutex_;  // guards this group
  std::shared_ptr<Session> session_;
  std::unordered_multimap<CUfunction, std::pair<CUcontext, KnownFunction>> functions_;
  std::unordered_map<std::string, Library> libraries_;  // by kernel name, for the nodes that launches were captured as
  std::map<std::pair<const void*, int>, int> function_attributes_;
  std::map<CUfunction, Dim3> block_shapes_;  // for the old launch calls
};

// Once CUDA has started, a forked child can use neither it nor the collector.
void note_cuda_has_started();

}  // namespace warpgauge
