// What api/ links to in a build without the toolkit. `why_no_gpu` has said why before either is called.

#include "collect/cupti/collector/collector.hpp"

namespace warpgauge {

std::unique_ptr<Collector> make_launch_collector(NvtxRanges& /*ranges*/, Lifetime /*lifetime*/) {
  throw DeviceError("this warpgauge was built without the CUDA toolkit");
}

Path collector_library() { return {}; }

bool is_forked_child() { return false; }

int connect_nvtx(void* /*get_export_table*/, NvtxRanges& /*ranges*/) { return 0; }

}  // namespace warpgauge
