// A program that ships a CUPTI, named by its argument, and traces its own launches if it is allowed to.
// What that CUPTI answers goes to stderr: only one copy in a process can reach the driver.
#include <dlfcn.h>

#include "cells.cuh"

namespace {

void* load_cupti() {
  void* cupti = dlopen(mode_argument, RTLD_NOW | RTLD_GLOBAL);
  CHECK(cupti == nullptr);
  return cupti;
}

template <class... Arguments>
int call(void* cupti, const char* name, Arguments... arguments) {
  const int result = reinterpret_cast<int (*)(Arguments...)>(dlsym(cupti, name))(arguments...);
  std::fprintf(stderr, "%s returned %d\n", name, result);
  return result;
}

void on_call(void* /*user*/, int /*domain*/, unsigned /*id*/, const void* /*data*/) {}

void trace(void* cupti) {
  constexpr int driver_calls = 1;
  void* subscriber = nullptr;
  if (call(cupti, "cuptiSubscribe", &subscriber, on_call, nullptr) != 0) return;
  call(cupti, "cuptiEnableDomain", 1U, subscriber, driver_calls);
}

void traces_later() {
  void* cupti = load_cupti();
  step_twice(10);
  trace(cupti);
  step_twice(20);
}

void loads_later() {
  step_twice(10);
  trace(load_cupti());
  step_twice(20);
}

void traces_first() {
  trace(load_cupti());
  step_twice(10);
  step_twice(20);
}

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"traces_later", traces_later}, {"loads_later", loads_later}, {"traces_first", traces_first}});
}
