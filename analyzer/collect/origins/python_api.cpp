#include "collect/origins/python_api.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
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

// All are looked up at once by a thread of the program's, and read without a lock. The deputy must not wait for the
// dynamic loader, whose holder may be waiting for it, and a forked child must find no lock taken.
void* find_function(const char* name) {
  using Table = std::map<std::string_view, void*>;
  static std::atomic<const Table*> known{nullptr};
  if (known == nullptr) {
    if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") == nullptr) return nullptr;
    auto* table = new Table;
    for (const char* function : {"PyDict_New",
                                 "PyDict_Next",
                                 "PyDict_SetItemString",
                                 "PyErr_Clear",
                                 "PyErr_Fetch",
                                 "PyErr_Restore",
                                 "PyEval_EvalCode",
                                 "PyEval_GetBuiltins",
                                 "PyFrame_GetBack",
                                 "PyFrame_GetCode",
                                 "PyFrame_GetLineNumber",
                                 "PyGILState_Ensure",
                                 "PyGILState_GetThisThreadState",
                                 "PyGILState_Release",
                                 "PyMapping_GetItemString",
                                 "PyObject_GetAttrString",
                                 "PyObject_GetItem",
                                 "PyObject_Str",
                                 "PySequence_GetItem",
                                 "PyThreadState_GetFrame",
                                 "PyThreadState_GetUnchecked",
                                 "PyUnicode_AsUTF8AndSize",
                                 "Py_AddPendingCall",
                                 "Py_CompileString",
                                 "Py_DecRef",
                                 "Py_IsInitialized",
                                 "_PyThreadState_UncheckedGet"})
      (*table)[function] = dlsym(RTLD_DEFAULT, function);
    known = table;
  }
  return known.load()->at(name);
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
