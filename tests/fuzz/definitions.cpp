// A user's YAML file, as definitions, as a gate's configuration and as a baseline.

#include <cstdint>

#include "gate/gate.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data,
                                      std::size_t size) {  // NOLINT(readability-identifier-naming)
  using namespace warpgauge;
  static const Catalog built_in = Catalog::load();
  try {
    const Yaml file = Yaml::parse(std::string(data, data + size), "input");
    file.require_schema();
    if (file.find("kernels") != nullptr) {
      Baseline::read(file, built_in);
    } else if (file.find("budgets") != nullptr || file.find("programs") != nullptr) {
      Catalog catalog = built_in;
      GateConfig::read(file, "", catalog);
    } else {
      failed_examples(Catalog::from({file}));
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
