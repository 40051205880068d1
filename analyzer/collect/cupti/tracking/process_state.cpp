#include "collect/cupti/tracking/process_state.hpp"

#include <thread>

namespace warpgauge {

void Contexts::add(CUcontext context) {
  const std::lock_guard lock(mutex_);
  events_.try_emplace(context);
}

void Contexts::remove(CUcontext context) {
  const std::lock_guard lock(mutex_);
  events_.erase(context);
  if (stuck_in_ == context) stuck_in_ = nullptr;
}

bool Contexts::stuck() {
  const std::lock_guard lock(mutex_);
  if (stuck_in_ != nullptr && CU_TRY(cuEventQuery, events_[stuck_in_]) != CUDA_ERROR_NOT_READY) stuck_in_ = nullptr;
  return stuck_in_ != nullptr;
}

// cuCtxSynchronize cannot be given a bound, but an event that covers the whole context can be polled.
bool Contexts::wait_idle(Seconds bound) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds spin_time{2};
  // Work that has already outlasted one timeout is most likely waiting for the program, which we are blocking.
  const bool was_stuck = stuck();
  const std::lock_guard lock(mutex_);
  const bool waited_before = was_stuck && stuck_for_ >= bound;
  stuck_for_ = waited_before ? stuck_for_ : bound;
  if (waited_before) bound = std::min(bound, Seconds(0.2));
  const auto start = Clock::now();
  for (auto& [context, event] : events_) {
    const CurrentContext current(context);
    if (event == nullptr) CU_CALL(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    CU_CALL(cuCtxRecordEvent, context, event);
    while (CU_TRY(cuEventQuery, event) == CUDA_ERROR_NOT_READY) {
      if (Clock::now() - start > bound) {
        stuck_in_ = context;
        return false;
      }
      if (Clock::now() - start > spin_time) std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    CU_CALL(cuCtxSynchronize);  // reports a fault, and prints the kernel's output
  }
  return true;
}

}  // namespace warpgauge
