#include "collect/origins/python_api.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/debug_log.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/scope_exit.hpp"

namespace warpgauge::python {
namespace {

using Clock = std::chrono::steady_clock;

struct FrameRequest {
  void* thread;
  const std::function<void(Owned)>& read;
  bool is_begun = false, is_done = false;
};

// Call it with the GIL held. A Python exception that is pending survives it, and one that reading raises is dropped.
void run(const FrameRequest& request) {
  Object type = nullptr;
  Object value = nullptr;
  Object traceback = nullptr;
  call<void>("PyErr_Fetch", &type, &value, &traceback);
  const ScopeExit restore([&] { call<void>("PyErr_Restore", type, value, traceback); });
  log_failure([&] { request.read(Owned(call<Object>("PyThreadState_GetFrame", request.thread))); });
}

// Running, or waiting only for a CPU. False if that cannot be told.
bool is_runnable(pid_t thread) {
  const Descriptor file(open(concat("/proc/self/task/", thread, "/stat").c_str(), O_RDONLY | O_CLOEXEC));
  std::string stat(64, '\0');  // it starts with "ID (NAME) STATE", where the name may hold any character
  if (!file || read(file.get(), stat.data(), stat.size()) < 0) return false;
  const std::size_t name_end = stat.rfind(')');
  return name_end != std::string::npos && stat.compare(name_end, 3, ") R") == 0;
}

// Python has no way to wait for the GIL with a timeout. So a helper thread waits for it and reads the frames, and the
// program's thread waits for the helper, which it can stop doing.
class FrameReader {
 public:
  FrameReader() {
    run_in_background([this] {
      helper_ = static_cast<pid_t>(this_thread_number());
      while (true) serve();
    });
  }

  void ask(FrameRequest& request, std::chrono::milliseconds timeout) {
    if (getpid() != owner_) return;  // a forked child lacks the thread
    std::unique_lock lock(mutex_);
    requests_.push_back(&request);
    wants_gil_ = true;
    changed_.notify_all();
    if (!wait_until_begun(lock, request, timeout)) return void(std::erase(requests_, &request));
    changed_.wait(lock, [&request] { return request.is_done; });
  }

 private:
  // The timeout counts from this thread's first request since the helper last had the GIL, so that many launches during
  // one long hold of the GIL do not each wait anew. It ends the wait only while the helper is blocked: one that is
  // merely waiting for a CPU may find the GIL free.
  bool wait_until_begun(std::unique_lock<std::mutex>& lock, const FrameRequest& request,
                        std::chrono::milliseconds timeout) {
    thread_local std::optional<std::uint64_t> acquisitions_seen;
    thread_local Clock::time_point waiting_since;
    const auto is_begun = [&request] { return request.is_begun; };
    while (true) {
      const std::uint64_t acquisitions = acquisitions_;
      if (std::exchange(acquisitions_seen, acquisitions) != acquisitions) waiting_since = Clock::now();
      if (changed_.wait_until(lock, waiting_since + timeout, is_begun)) return true;
      lock.unlock();  // or the helper could be blocked by this very mutex
      const bool is_blocked = helper_ != 0 && !is_runnable(helper_);
      lock.lock();
      if (is_blocked && acquisitions_ == acquisitions) return request.is_begun;
      if (changed_.wait_for(lock, std::chrono::milliseconds(1), is_begun)) return true;
    }
  }

  void serve() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return wants_gil_; });
    lock.unlock();
    const bool has_gil = is_running();
    const int state = has_gil ? call<int>("PyGILState_Ensure") : 0;
    ++acquisitions_;
    lock.lock();
    wants_gil_ = false;
    const std::vector<FrameRequest*> taken = std::exchange(requests_, {});
    for (FrameRequest* request : taken) request->is_begun = true;
    lock.unlock();
    if (has_gil) {
      for (const FrameRequest* request : taken) run(*request);
      call<void>("PyGILState_Release", state);
    }
    lock.lock();
    for (FrameRequest* request : taken) request->is_done = true;
    changed_.notify_all();
  }

  pid_t owner_ = getpid();
  std::atomic<pid_t> helper_{0};                // 0 until it has started
  std::atomic<std::uint64_t> acquisitions_{0};  // of the GIL, by the helper
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<FrameRequest*> requests_;
  bool wants_gil_ = false;  // stays set when a request times out, so that the end of the GIL's hold is noticed
};

}  // namespace

// All are looked up at once by a thread of the program's, and read without a lock. The helper must not wait for the
// dynamic loader, whose holder may be waiting for it, and a forked child must find no lock taken.
void* find_function(const char* name) {
  using Table = std::map<std::string_view, void*>;
  static std::atomic<const Table*> known{nullptr};
  if (known == nullptr) {
    if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") == nullptr) return nullptr;
    auto* table = new Table;
    for (const char* function : {"PyDict_GetItemString",
                                 "PyDict_New",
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
                                 "PyFrame_GetVarString",
                                 "PyGILState_Ensure",
                                 "PyGILState_GetThisThreadState",
                                 "PyGILState_Release",
                                 "PyMapping_GetItemString",
                                 "PyObject_CallObject",
                                 "PyObject_GetAttrString",
                                 "PyObject_GetItem",
                                 "PyObject_Str",
                                 "PySequence_GetItem",
                                 "PySequence_List",
                                 "PyThreadState_GetFrame",
                                 "PyThreadState_GetUnchecked",
                                 "PyUnicode_AsUTF8AndSize",
                                 "PyWeakref_NewRef",
                                 "Py_AddPendingCall",
                                 "Py_CompileString",
                                 "Py_DecRef",
                                 "Py_IncRef",
                                 "Py_IsInitialized",
                                 "_PyThreadState_UncheckedGet"})
      (*table)[function] = dlsym(RTLD_DEFAULT, function);
    known = table;
  }
  return known.load()->at(name);
}

Owned attribute(Object object, const char* name) {
  Owned value(object != nullptr ? call<Object>("PyObject_GetAttrString", object, name) : nullptr);
  if (!value) call<void>("PyErr_Clear");
  return value;
}

std::string text_of(Object value) {
  const auto* text = value != nullptr ? call<const char*>("PyUnicode_AsUTF8AndSize", value, nullptr) : nullptr;
  if (text == nullptr) call<void>("PyErr_Clear");
  return text != nullptr ? text : "";
}

void read_own_frames(std::chrono::milliseconds timeout, const std::function<void(Owned frame)>& read) {
  FrameRequest request{is_running() ? call<void*>("PyGILState_GetThisThreadState") : nullptr, read};
  if (request.thread == nullptr) return;
  // PyGILState_Check says yes to every thread once the program has made a second interpreter.
  const auto* current = call<void*>("_PyThreadState_UncheckedGet");
  if (current == nullptr) current = call<void*>("PyThreadState_GetUnchecked");  // its name from Python 3.13 on
  if (current == request.thread) return run(request);
  static auto& reader = *new FrameReader;
  reader.ask(request, timeout);
}

}  // namespace warpgauge::python
