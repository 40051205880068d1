#include "base/error.hpp"
#include "collect/cupti/host/host.hpp"

namespace warpgauge {
namespace {

constexpr const char* no_toolkit =
    "this warpgauge was built without the CUDA toolkit, so it reads captures but cannot measure; install CUDA 12.6 "
    "Update 2 or later and build again";

}  // namespace

bool built_with_cuda() { return false; }
bool built_with_nvtx() { return false; }
Strings known_chips() { throw MeasureError(no_toolkit); }
std::unique_ptr<ChipCounters> open_chip(const std::string& /*chip*/) { throw MeasureError(no_toolkit); }
std::string cupti_in_use() { throw MeasureError(no_toolkit); }
std::optional<std::string> why_no_gpu(GpuProbe /*probe*/) { return no_toolkit; }
std::vector<DeviceInfo> list_devices() { throw MeasureError(no_toolkit); }
std::optional<std::string> try_counters(int /*ordinal*/, const std::string& /*counter*/) { return no_toolkit; }
void add_lines_without_disassembler(std::string_view /*cubin*/, FunctionCode& /*function*/) {}

}  // namespace warpgauge
