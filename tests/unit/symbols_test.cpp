#include "run/launcher/symbols.hpp"

#include "base/process.hpp"
#include "capture/kernel_name.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

TEST_CASE("An address in host code has its line, and those of the calls that were inlined there") {
  const TemporaryFolder folder;
  write_file(folder.path() / "app.cpp", R"(#include <cstdio>
__attribute__((noinline)) void report() { std::printf("%p\n", __builtin_return_address(0)); }
namespace app { __attribute__((always_inline)) inline void step() {
  report(); } }
int main() {
  const auto later = []() __attribute__((noinline)) {
    app::step(); return 0; };
  return later(); }
)");
  const std::string dwarf = GENERATE("-gdwarf-4", "-gdwarf-5");
  run_tool({"c++", "-O1", dwarf, "-no-pie", "app.cpp", "-o", "app"}, folder.path());
  const std::string program = folder.path() / "app";
  const std::uint64_t call = std::stoull(run_tool({program}), nullptr, 16) - 1;

  for (const auto& found : {look_up_with_libdw(program, {call}), {look_up_with_addr2line(program, {call})}}) {
    if (!found) continue;  // libdw is optional
    const std::vector<CodePlace>& places = found->at(call);
    REQUIRE(places.size() == 2);
    CHECK(KernelName(places[0].symbol).function == "step");
    CHECK(places[0].file == canonical(folder.path() / "app.cpp"));
    CHECK(places[0].line == 4);
    CHECK(places[1].line == 7);
  }
}
