#include "origins/python_api.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "base/debug_log.hpp"
#include "base/parallel.hpp"
#include "base/scope_exit.hpp"

namespace warpgauge::python {
namespace {

struct Errand {
  void* thread;
  const std::function<void(Owned)>& read;
  bool is_begun = false, is_done = false;
};

// Under the GIL. An exception that is under way survives it, and one that reading raises is dropped.
void run(const Errand& errand) {
  Object type = nullptr;
  Object value = nullptr;
  Object traceback = nullptr;
  call<void>("PyErr_Fetch", &type, &value, &traceback);
  const ScopeExit restore([&] { call<void>("PyErr_Restore", type, value, traceback); });
  log_failure([&] { errand.read(Owned(call<Object>("PyThreadState_GetFrame", errand.thread))); });
}

// A wait for the GIL cannot be given up, so a thread of ours waits in place of the program's.
class Deputy {
 public:
  Deputy() {
    run_in_background([this] {
      while (true) serve();
    });
  }

  void ask(Errand& errand, std::chrono::milliseconds patience) {
    if (getpid() != owner_) return;  // a forked child lacks the thread
    std::unique_lock lock(mutex_);
    if (is_stuck_) return;
    errands_.push_back(&errand);
    changed_.notify_all();
    if (changed_.wait_for(lock, patience, [&errand] { return errand.is_begun; }))
      return changed_.wait(lock, [&errand] { return errand.is_done; });
    std::erase(errands_, &errand);
    is_stuck_ = true;
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !errands_.empty() || is_stuck_; });
    lock.unlock();
    const bool has_gil = is_running();
    const int state = has_gil ? call<int>("PyGILState_Ensure") : 0;
    lock.lock();
    is_stuck_ = false;
    const std::vector<Errand*> taken = std::exchange(errands_, {});
    for (Errand* errand : taken) errand->is_begun = true;
    lock.unlock();
    if (has_gil) {
      for (const Errand* errand : taken) run(*errand);
      call<void>("PyGILState_Release", state);
    }
    lock.lock();
    for (Errand* errand : taken) errand->is_done = true;
    changed_.notify_all();
  }

  pid_t owner_ = getpid();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Errand*> errands_;
  bool is_stuck_ = false;  // an errand was given up, and the GIL has not come since
};

}  // namespace

// The table is never destroyed, since a thread may launch from the destructors of its other objects.
void* find_function(const char* name) {
  static auto& found = *new std::map<const char*, void*>;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (const auto known = found.find(name); known != found.end()) return known->second;
  lock.unlock();
  void* const address = dlsym(RTLD_DEFAULT, name);
  lock.lock();
  return found[name] = address;
}

void read_own_frames(std::chrono::milliseconds patience, const std::function<void(Owned frame)>& read) {
  Errand errand{is_running() ? call<void*>("PyGILState_GetThisThreadState") : nullptr, read};
  if (errand.thread == nullptr) return;
  // PyGILState_Check says yes to every thread once the program has made a second interpreter.
  const auto* current = call<void*>("_PyThreadState_UncheckedGet");
  if (current == nullptr) current = call<void*>("PyThreadState_GetUnchecked");  // its name from Python 3.13 on
  if (current == errand.thread) return run(errand);
  static auto& deputy = *new Deputy;
  deputy.ask(errand, patience);
}

}  // namespace warpgauge::python
