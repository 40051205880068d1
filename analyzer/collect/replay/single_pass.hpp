#pragma once

#include "collect/measurer.hpp"
#include "protocol/request.hpp"

namespace warpgauge {

// One run of application replay: measures the program's own launches for one counter pass, or for samples, or for
// instruction counts. Nothing is replayed, so nothing needs saving.
class SinglePass final : public Measurer {
 public:
  SinglePass(const Hardware& hardware, const Request& request, Reporter& reporter)
      : hardware_(hardware), request_(request), reporter_(reporter) {}

  void before(std::shared_ptr<Kernel> kernel) override;
  void after(const std::string& launch_error) override;

 private:
  // Null in a run that reads counters.
  InstructionProfiler* profiler();
  void finish_pass(Launch& record);
  void report_done();
  template <class Step>
  void attempt(Step step);

  Hardware hardware_;
  const Request& request_;
  Reporter& reporter_;
  std::shared_ptr<Kernel> kernel_;
};

}  // namespace warpgauge
