#include "collect/origins/python_frames.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/debug_log.hpp"
#include "base/files.hpp"
#include "base/host_clock.hpp"
#include "base/overhead.hpp"
#include "base/parallel.hpp"
#include "base/scope_exit.hpp"
#include "collect/origins/calling_library.hpp"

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

enum class NativeStack { without_python, without_locks, may_hold_locks };

// A thread takes the GIL again when it returns to Python. So it can do that early, unless it has taken a lock since.
// These libraries hold none on their way to a launch, and PyTorch none when an operator starts.
bool holds_no_lock(const std::string& path, const CallSite& site) {
  const std::string file = path.substr(path.rfind('/') + 1);
  if (file.starts_with("libwarpgauge")) return true;
  if (site.is_operator) return file.starts_with("libtorch") || file.starts_with("libc10");
  return is_part_of_cuda(file) || file.starts_with("__triton_launcher") || file.starts_with("_ctypes.") ||
         file.starts_with("libffi") || has_text(path, "/cupy/") || has_text(path, "/cupy_backends/");
}

NativeStack look_at_stack(const CallSite& site) {
  const auto [paths, has_met_python] = callers_inside(find_function("Py_IsInitialized"));
  if (!has_met_python) {
    const bool is_whole = !paths.empty() && (has_text(paths.back(), "/libc.") || has_text(paths.back(), "/libc-"));
    return is_whole ? NativeStack::without_python : NativeStack::may_hold_locks;
  }
  const bool is_free =
      std::all_of(paths.begin(), paths.end(), [&](const auto& path) { return holds_no_lock(path, site); });
  // Python ends any other thread that asks for the GIL while it shuts down.
  return is_free && is_main_thread() ? NativeStack::without_locks : NativeStack::may_hold_locks;
}

// Unwinding is slow. The same kernel or operator at the same depth of the stack has the same callers.
NativeStack native_stack_at(const CallSite& site) {
  if (site.name.empty()) return NativeStack::may_hold_locks;
  thread_local auto& known = *new std::unordered_map<std::size_t, NativeStack>;
  const auto depth = reinterpret_cast<std::size_t>(__builtin_frame_address(0));
  const auto [entry, fresh] = known.try_emplace(std::hash<std::string_view>()(site.name) ^ depth);
  if (fresh) entry->second = look_at_stack(site);
  return entry->second;
}

}  // namespace

void read_own_frames(std::chrono::milliseconds timeout, const std::function<void(Owned frame)>& read,
                     const CallSite& site) {
  FrameRequest request{is_running() ? call<void*>("PyGILState_GetThisThreadState") : nullptr, read};
  if (request.thread == nullptr) return;
  // PyGILState_Check says yes to every thread once the program has made a second interpreter.
  const auto* current = call<void*>("_PyThreadState_UncheckedGet");
  if (current == nullptr) current = call<void*>("PyThreadState_GetUnchecked");  // its name from Python 3.13 on
  if (current == request.thread) return run(request);
  // Waiting for the helper takes about 0.1 ms, and the program's own code then runs with cold caches.
  if (const NativeStack stack = native_stack_at(site); stack == NativeStack::without_locks) {
    const int state = call<int>("PyGILState_Ensure");
    run(request);
    call<void>("PyGILState_Release", state);
  } else if (stack == NativeStack::may_hold_locks) {
    static auto& reader = *new FrameReader;
    constexpr std::uint64_t most_lost_ns = 15'000;
    const std::uint64_t start = host_time();
    reader.ask(request, timeout);
    overhead::add(std::min((host_time() - start) / 2, most_lost_ns));  // what those cold caches cost
  }
}

std::string text_of_code(const Owned& frame, const char* name) {
  return text_of(attribute(Owned(call<Object>("PyFrame_GetCode", frame.get())).get(), name).get());
}

Owned local_variable(const Owned& frame, const char* name) {
  Owned value(call<Object>("PyFrame_GetVarString", frame.get(), name));
  if (find_function("PyFrame_GetVarString") == nullptr) {
    const Owned locals = attribute(frame.get(), "f_locals");
    value.reset(locals ? call<Object>("PyMapping_GetItemString", locals.get(), name) : nullptr);
  }
  call<void>("PyErr_Clear");
  return value;
}

}  // namespace warpgauge::python
