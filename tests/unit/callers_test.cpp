#include "run/launcher/callers.hpp"

#include "base/process.hpp"
#include "capture/kernel_name.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

TEST_CASE("A launch's caller is the first function that is not CUDA's or a template library's") {
  const auto [definition, call, function] = GENERATE(table<std::string, std::string, std::string>({
      {"KEPT void cuda_blur() { LAUNCH; }", "cuda_blur()", "cuda_blur"},
      {"KEPT void cudaLaunchKernel() { LAUNCH; }", "cudaLaunchKernel()", "main"},
      {"namespace thrust::detail { template <class T> KEPT T sort() { LAUNCH; return 0; } }",
       "thrust::detail::sort<int>()", "main"},
      {"namespace mystd { KEPT void blur() { LAUNCH; } }", "mystd::blur()", "blur"},
      {"namespace app::cuda { KEPT void blur() { LAUNCH; } }", "app::cuda::blur()", "blur"},
      {"template <class T> KEPT std::pair<T, T> blur() { LAUNCH; return {}; }", "blur<int>()", "blur"},
      {"template <class T> struct Net { KEPT void blur() const { LAUNCH; } };", "Net<std::pair<int, int>>().blur()",
       "blur"},
  }));
  const TemporaryFolder folder;
  write_file(folder.path() / "app.cpp", concat(R"(#include <cstdio>
#include <utility>
#define KEPT __attribute__((noinline))
KEPT void launch(void* outer) { std::printf("%p %p", __builtin_return_address(0), outer); }
#define LAUNCH launch(__builtin_return_address(0))
)",
                                               definition, "\nint main() { ", call, "; }\n"));
  run_tool({"c++", "-std=c++17", "-g", "-no-pie", "app.cpp", "-o", "app"}, folder.path());
  const std::string program = folder.path() / "app";
  Trace trace{.origins = {Origin()}};
  for (const auto& address : split(run_tool({program}), ' '))
    trace.origins[0].frames.push_back({program, std::stoull(address, nullptr, 16) - 1});
  name_callers(trace);
  CHECK(trace.origins[0].function == function);
}

TEST_CASE("A host function's name is found before its qualifiers") {
  const auto [demangled, scope, function] = GENERATE(table<std::string, std::string, std::string>({
      {"Net::blur(int) const &", "Net", "blur"},
      {"blur(float*) [clone .isra.0] [clone .cold]", "", "blur"},
      {"std::vector<int, std::allocator<int> > app::blur<std::less<int> >(int)", "app", "blur"},
      {"thrust::sorter::run() const::{lambda()#1}::operator()() const", "thrust", "operator()"},
      {"(anonymous namespace)::blur()", "(anonymous namespace)", "blur"},
  }));
  CHECK(function_in(demangled) == function);
  CHECK(outermost_scope_in(demangled) == scope);
}
