#pragma once

#include <functional>
#include <future>
#include <map>
#include <semaphore>
#include <set>

#include "base/files.hpp"
#include "protocol/messages.hpp"

namespace warpgauge {

// Disassembles the profiled functions while the program runs: nvdisasm takes most of a second just to start.
class CodeLibrary {
 public:
  using AddLines = std::function<void(std::string_view cubin, FunctionCode&)>;

  CodeLibrary();
  void add(message::Cubin cubin);
  // Adds the functions that the launches ran. `add_lines` supplies their source lines if nvdisasm is missing or fails.
  void add_to(Capture& capture, const AddLines& add_lines);
  [[nodiscard]] std::string_view cubin_of(const std::string& module) const { return modules_.at(module).bytes; }

 private:
  struct Module {
    std::string bytes;
    std::set<std::string> started;
    Strings waiting;  // guarded by `mutex_`; a job is queued whenever this is not empty
  };
  struct Disassembly {
    std::vector<FunctionCode> functions;
    std::string failure;
  };
  Disassembly run_job(Module& module);

  std::optional<Path> nvdisasm_;
  std::mutex mutex_;
  std::counting_semaphore<> free_cores_;
  std::map<std::string, Module> modules_;
  std::multimap<std::string, std::shared_future<Disassembly>> jobs_;  // by module
};

}  // namespace warpgauge
