#include "protocol/handshake.hpp"

#include "base/version.hpp"

namespace warpgauge {

std::string protocol_version() {
  constexpr int revision = 6;  // raise it with every change to a message, so that builds between releases differ too
  return concat(version(), " (protocol ", revision, ')');
}

Problem version_mismatch(const std::string& of_collector, const std::string& of_launcher) {
  const auto shown = [](const std::string& sent) { return sent.empty() ? "0.1.0 (protocol 1)" : sent; };
  return {ProblemCode::cannot_measure,
          concat("The program loaded the collector of warpgauge ", shown(of_collector),
                 ", but was started by warpgauge ", shown(of_launcher), ", so it ran unmeasured."),
          "Install bin/warpgauge and lib/warpgauge/ from one release, and do not let the program set "
          "CUDA_INJECTION64_PATH."};
}

}  // namespace warpgauge
