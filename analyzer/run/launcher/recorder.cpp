#include "run/launcher/recorder.hpp"

#include "protocol/handshake.hpp"
#include "run/launcher/neighbours.hpp"

namespace warpgauge {
namespace {

void note_neighbours(ProcessRecord& process, const message::CountersReserved& reserved) {
  const auto& [sequences, runners] = reserved;
  if (!gpu_is_shared(process.devices.at(process.launches.at(sequences.at(0)).device).uuid, 1 + runners)) return;
  const Note shared{NoteCode::shared_gpu,
                    "Other processes were using this GPU; times, and L2 and DRAM figures, may include their work."};
  for (const std::uint64_t sequence : sequences) process.late_notes.push_back({sequence, shared});
}

}  // namespace

std::size_t Recorder::add_process() {
  result_.processes.emplace_back();
  return result_.processes.size() - 1;
}

template <class Body>
void Recorder::keep(ProcessRecord& process, Body& body) {
  if constexpr (std::is_same_v<Body, message::KernelSeen>) {
    result_.kernels_seen.insert(body.mangled);
  } else if constexpr (std::is_same_v<Body, message::LaunchBegun>) {
    process.unfinished.insert(body.launch.sequence);
    process.launches[body.launch.sequence] = std::move(body.launch);
  } else if constexpr (std::is_same_v<Body, message::LaunchDone>) {
    process.unfinished.erase(body.launch.sequence);
    process.launches[body.launch.sequence] = std::move(body.launch);
  } else if constexpr (std::is_same_v<Body, message::CountersReserved>) {
    note_neighbours(process, body);
  } else if constexpr (std::is_same_v<Body, message::AddressesDone>) {
    process.launches.at(body.sequence).addresses = std::move(body.addresses);
  } else if constexpr (std::is_same_v<Body, message::LaunchNote>) {
    process.late_notes.push_back(std::move(body));
  } else if constexpr (std::is_same_v<Body, message::Cubin>) {
    hooks_.cubin(std::move(body));
  } else if constexpr (std::is_same_v<Body, message::Tally>) {
    process.tally = std::move(body);
  } else if constexpr (std::is_same_v<Body, message::Image>) {
    process.images[body.sequence] = std::move(body.bytes);
  } else if constexpr (std::is_same_v<Body, message::Trouble>) {
    add_once(result_.problems, body.problem);
  } else if constexpr (std::is_same_v<Body, message::Notice>) {
    if (notices_.insert(body.text).second) hooks_.notice(body.text);
  } else if constexpr (std::is_same_v<Body, message::Goodbye>) {
    process.said_goodbye = true;
  } else if constexpr (std::is_same_v<Body, message::TracePart>) {
    process.trace.extend(std::move(body.trace));
    process.work_count += body.work_count;
  } else if constexpr (std::is_same_v<Body, message::OriginsPart>) {
    process.origins.extend(std::move(body.trace));
  }
}

CounterPlan Recorder::plan_for(const ProcessRecord& process, const DeviceInfo& device) {
  if (!hooks_.keeps_counters) return hooks_.plan(device);
  if (const auto known = counter_owners_.find(device.uuid); known != counter_owners_.end()) {
    const ProcessRecord& owner = result_.processes[known->second];
    if (owner.is_connected && !owner.said_goodbye) {
      result_.notes.push_back({NoteCode::not_sampled,
                               concat("Process ", process.hello.process,
                                      " has no sampled counters: one process at a time can sample a GPU, and process ",
                                      owner.hello.process, " came first.")});
      return {.is_taken = true};
    }
  }
  counter_owners_[device.uuid] = static_cast<std::size_t>(&process - result_.processes.data());
  return hooks_.plan(device);
}

// An experiment that cannot be made is recorded at once, with the reason.
message::NextExperiments Recorder::plan_experiments(ProcessRecord& process,
                                                    const message::ExperimentsDone& done) const {
  append(process.launches.at(done.sequences.at(0)).experiments, done.results);
  message::NextExperiments next{hooks_.next_experiments(process, done.sequences)};
  for (std::size_t i = 0; i < done.sequences.size(); ++i) {
    std::erase_if(next.experiments[i], [&](const PlannedExperiment& plan) {
      if (!plan.record.problem.empty()) process.launches.at(done.sequences[i]).experiments.push_back(plan.record);
      return !plan.record.problem.empty();
    });
  }
  return next;
}

std::optional<Message> Recorder::greet(ProcessRecord& process, const message::Hello& hello) {
  process.hello = hello;
  process.trace = {hello.process, hello.name, hello.rank};
  const std::string kind = concat(hello.name, '/', hello.rank);
  process.key = concat(kind, '/', processes_of_kind_[kind]++);
  if (hello.protocol != protocol_version()) {
    process.is_refused = true;
    add_once(result_.problems, version_mismatch(hello.protocol, protocol_version()));
    return std::nullopt;
  }
  Request request = hooks_.request(process);
  request.protocol = protocol_version();
  return request;
}

std::optional<Message> Recorder::answer(ProcessRecord& process, const Message& question) {
  if (const auto* hello = std::get_if<message::Hello>(&question)) return greet(process, *hello);
  if (const auto* ready = std::get_if<message::DeviceReady>(&question)) {
    process.devices[static_cast<std::uint32_t>(ready->device.ordinal)] = ready->device;
    return plan_for(process, ready->device);
  }
  if (const auto* query = std::get_if<message::ImageQuery>(&question))
    return message::Image{query->launch.sequence, hooks_.earlier_image(process, query->launch)};
  if (const auto* done = std::get_if<message::RoundDone>(&question))
    return message::NextRound{hooks_.next_round(process, done->sequences)};
  if (const auto* done = std::get_if<message::ExperimentsDone>(&question)) return plan_experiments(process, *done);
  if (const auto* query = std::get_if<message::AddressQuery>(&question))
    return message::AddressPlans{hooks_.address_plans(process, query->sequences)};
  return std::nullopt;
}

std::optional<Message> Recorder::take(std::size_t process, Message message) {
  ProcessRecord& record = result_.processes.at(process);
  if (auto reply = answer(record, message)) return reply;
  std::visit([&](auto& body) { keep(record, body); }, message);
  return std::nullopt;
}

RunResult Recorder::finish() {
  for (ProcessRecord& process : result_.processes) {
    for (const auto& [sequence, note] : process.late_notes) {
      if (process.launches.contains(sequence)) process.launches[sequence].notes.push_back(note);
    }
    for (const std::uint64_t sequence : process.unfinished) {
      process.launches[sequence].fail(Status::skipped,
                                      {ProblemCode::lost, "Lost: its process ended before it was measured.",
                                       "With --defer no, each launch is measured before the program goes on."});
    }
  }
  return std::move(result_);
}

}  // namespace warpgauge
