#include "collect/cupti/tracking/stream_captures.hpp"

namespace warpgauge {

bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return CU_TRY(cuStreamIsCapturing, stream, &status) != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void StreamCaptures::begin(CUstream stream) {
  const std::lock_guard lock(mutex_);
  open_.emplace(stream, std::this_thread::get_id());
}

// Each thread has a per-thread stream of its own under the one handle.
void StreamCaptures::end(CUstream stream) {
  const std::lock_guard lock(mutex_);
  std::erase_if(open_, [stream](const auto& capture) {
    return capture.first == stream && (stream != CU_STREAM_PER_THREAD || capture.second == std::this_thread::get_id());
  });
}

bool StreamCaptures::any() const {
  const std::lock_guard lock(mutex_);
  return !open_.empty();
}

bool StreamCaptures::any_of_this_thread() const {
  const std::lock_guard lock(mutex_);
  return std::any_of(open_.begin(), open_.end(), [](const auto& c) { return c.second == std::this_thread::get_id(); });
}

}  // namespace warpgauge
