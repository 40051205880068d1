#pragma once

// CUPTI calls dlopen when it patches a kernel, which takes the dynamic loader's lock. A library's constructor on
// another thread holds that lock, and if it calls CUDA, it waits for our replay to end. Each would wait for the other.

#include <functional>

namespace warpgauge {

// Runs the step on another thread, which holds the loader's lock throughout, and passes its exception on. If the lock
// cannot be had within a second, it throws LoaderBusy, and the step is not run.
void run_with_loader_lock(const std::function<void()>& step);

}  // namespace warpgauge
