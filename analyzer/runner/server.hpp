#pragma once

#include "runner/addresses/sanitizer.hpp"
#include "runner/judge.hpp"
#include "runner/saved_work.hpp"

namespace warpgauge {

// Answers the commands of protocol/runner_messages.hpp.
class Server {
 public:
  explicit Server(ParentLink& parent) : parent_(parent) {}

  // Returns when the process is to end. Nothing is freed then, since a kernel may still be running.
  void serve();

 private:
  struct OpenCapsule {
    explicit OpenCapsule(const Path& path) : file(path), layout(file.capsule) {}
    CapsuleFile file;
    Layout layout;
    std::optional<Stage> stage;
    std::optional<ResultJudge> judge;
  };

  void serve_until_idle();
  void obey(Message command);
  void open(const message::OpenCapsule& command);
  void answer_with(const std::function<VariantOutcome()>& judge);
  void use(std::unique_ptr<Gpu> gpu);

  ParentLink& parent_;
  std::optional<Sanitizer> sanitizer_;  // only in a runner that probes addresses
  std::unique_ptr<Gpu> gpu_;
  std::optional<Measuring> measuring_;
  std::optional<OpenCapsule> capsule_;
  Cubins cubins_;
};

}  // namespace warpgauge
