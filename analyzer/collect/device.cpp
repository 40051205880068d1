#include "collect/device.hpp"

namespace warpgauge {

Problem problem_from(const std::exception& error, const std::string& doing, const std::string& remedy) {
  if (const auto* skip = dynamic_cast<const Skip*>(&error)) return skip->problem;
  const auto* failed = dynamic_cast<const DeviceError*>(&error);
  if (failed == nullptr || failed->code == ProblemCode::call_failed)
    return {ProblemCode::call_failed, concat(doing, ": ", error.what(), '.'), remedy};
  return {failed->code, concat(doing, ": ", failed->failure, '.'), failed->remedy + '.'};
}

}  // namespace warpgauge
