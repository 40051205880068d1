#pragma once

#include <functional>

#include "capsule/capsule_file.hpp"
#include "collect/measurer.hpp"

namespace warpgauge {

// Writes a launch of the program's to a capsule, in place of measuring it. It only reads the program's memory.
class Lifter final : public Measurer {
 public:
  Lifter(Device& device, const Request& request, Reporter& reporter)
      : device_(device), request_(request), reporter_(reporter) {}

  void before(std::shared_ptr<Kernel> kernel) override;
  void after(const std::string& launch_error) override;

 private:
  // From `before` to `after`.
  struct Lifting {
    std::shared_ptr<Kernel> kernel;
    std::optional<CapsuleWriter> writer;
    Capsule capsule;
    std::vector<Region> lifted;
    // First the capsule's pieces, then the rest of device memory, which is watched for writes.
    std::vector<Span> chunks;
    std::vector<bool> is_managed;  // for each piece
    std::vector<Fingerprint> prints;
  };

  void choose_memory();
  void save_inputs();
  void save_results();
  std::vector<Capsule::Frame> store(const std::vector<std::size_t>& pieces);
  void attempt(const std::function<void()>& step);

  Device& device_;
  const Request& request_;
  Reporter& reporter_;
  Lifting now_;
};

}  // namespace warpgauge
