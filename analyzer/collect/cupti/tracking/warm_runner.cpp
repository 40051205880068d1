#include "collect/cupti/tracking/warm_runner.hpp"

#include "collect/cupti/api/api.hpp"

namespace warpgauge {

WarmRunner::State& WarmRunner::start() {
  const std::lock_guard lock(mutex_);
  if (state_ && state_->process.is_alive()) return *state_;
  state_ = std::make_unique<State>(program, SpawnOptions{.environment = {{"WARPGAUGE_CUPTI", cupti_path()}}});
  is_started_ = true;
  return *state_;
}

void WarmRunner::stop() {
  const std::lock_guard lock(mutex_);
  state_.reset();
  is_started_ = false;
}

bool WarmRunner::has_context() {
  const std::lock_guard lock(mutex_);
  is_started_ = state_ && state_->process.is_alive();
  return is_started_ && state_->has_context;
}

bool WarmRunner::has_measured() {
  const std::lock_guard lock(mutex_);
  return has_context() && state_->has_measured;
}

void WarmRunners::stop() {
  usual.stop();
  for_addresses.stop();
}

}  // namespace warpgauge
