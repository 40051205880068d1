#pragma once

#include <functional>
#include <map>
#include <set>

#include "protocol/messages.hpp"

namespace warpgauge {

// What one process's collector has said.
struct ProcessRecord {
  message::Hello hello;
  std::string key;                              // names the same process in another run of the program
  std::map<std::uint32_t, DeviceInfo> devices;  // by ordinal
  std::map<std::uint64_t, Launch> launches;     // by sequence
  std::set<std::uint64_t> unfinished;
  std::map<std::uint64_t, std::string> images;
  std::vector<message::LaunchNote> late_notes;
  Trace trace, origins;
  std::uint64_t work_count = 0;  // summed over the parts of `trace`
  message::Tally tally;
  bool is_connected = true, said_goodbye = false;
  bool is_refused = false;  // its collector is of another version, so nothing more may be read from it
};

struct RunResult {
  std::vector<ProcessRecord> processes;
  std::set<std::string> kernels_seen;
  Problems problems;
  Notes notes;
  std::string program_failure;  // completes "the program ..."
  bool interrupted = false;
};

struct RunHooks {
  std::function<Request(const ProcessRecord&)> request;
  std::function<CounterPlan(const DeviceInfo&)> plan;
  std::function<std::string(const ProcessRecord&, const Launch&)> earlier_image;
  std::function<void(message::Cubin)> cubin;
  std::function<void(const std::string&)> progress;  // an empty text clears it
  std::function<void(const std::string&)> notice;
  std::function<std::vector<Strings>(const ProcessRecord&, const std::vector<std::uint64_t>& sequences)> next_round;
  std::function<std::vector<std::vector<PlannedExperiment>>(const ProcessRecord&,
                                                            const std::vector<std::uint64_t>& sequences)>
      next_experiments;
  std::function<std::vector<AddressPlan>(const ProcessRecord&, const std::vector<std::uint64_t>& sequences)>
      address_plans;
  // Set if a process holds a GPU's counters until it ends, as in a timeline. The program's other processes then go
  // without: queueing could deadlock, since the holder may be waiting for them.
  bool keeps_counters = false;
  // On the steady clock. Once the collectors have ended after this time, the program is left running.
  std::optional<double> window_end{};
};

// Keeps what the collectors of one run say, and answers their questions.
class Recorder {
 public:
  explicit Recorder(const RunHooks& hooks) : hooks_(hooks) {}

  // Returns the index by which the other functions name the process.
  std::size_t add_process();
  void disconnect(std::size_t process) { result_.processes.at(process).is_connected = false; }
  // Returns the answer, if it is a question.
  std::optional<Message> take(std::size_t process, Message message);
  [[nodiscard]] const std::vector<ProcessRecord>& processes() const { return result_.processes; }
  // Launches that were begun and not finished are reported as lost.
  RunResult finish();

 private:
  std::optional<Message> answer(ProcessRecord& process, const Message& question);
  std::optional<Message> greet(ProcessRecord& process, const message::Hello& hello);
  message::NextExperiments plan_experiments(ProcessRecord& process, const message::ExperimentsDone& done) const;
  CounterPlan plan_for(const ProcessRecord& process, const DeviceInfo& device);
  template <class Body>
  void keep(ProcessRecord& process, Body& body);

  const RunHooks& hooks_;
  RunResult result_;
  std::map<std::string, int> processes_of_kind_;
  std::set<std::string> notices_;
  std::map<std::string, std::size_t> counter_owners_;  // the process that has a GPU's counters, by the GPU's UUID
};

}  // namespace warpgauge
