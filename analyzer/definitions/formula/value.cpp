#include "definitions/formula/value.hpp"

#include <mutex>
#include <set>

namespace warpgauge {

// Interns the reason: a launch can lack hundreds of values, but a report has few distinct reasons.
Value Value::missing(Absence absence, std::string reason) {
  // Never destroyed, since an exit handler may still make a report.
  static auto& mutex = *new std::mutex;
  static auto& reasons = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return {0, absence, *reasons.insert(std::move(reason)).first};
}

}  // namespace warpgauge
