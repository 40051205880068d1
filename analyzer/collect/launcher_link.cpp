#include "collect/launcher_link.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "protocol/handshake.hpp"

namespace warpgauge {

std::unique_ptr<LauncherLink> LauncherLink::connect() {
  const auto path = environment(socket_variable);
  auto channel = path ? Channel::connect(*path) : std::nullopt;
  return channel ? std::make_unique<LauncherLink>(std::move(*channel)) : nullptr;
}

message::Hello hello_of_this_process() {
  message::Hello hello{getpid(), program_invocation_short_name, "", protocol_version()};
  for (const auto& [rank, size] : {std::pair("RANK", "WORLD_SIZE"),
                                   {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    hello.rank = environment(rank).value_or("");
    if (hello.rank.empty()) continue;
    hello.ranks = parse_number(environment(size).value_or("")).value_or(1);
    break;
  }
  return hello;
}

Request LauncherLink::introduce() {
  auto request = std::get<Request>(ask(hello_of_this_process()));
  if (request.protocol != protocol_version()) throw Skip(version_mismatch(protocol_version(), request.protocol));
  if (request.task != Task::timeline && !request.trace) return request;
  const Path path = Path(environment(socket_variable).value_or("")).replace_filename(work_count_file(getpid()));
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  const bool has_room = file && posix_fallocate(file.get(), 0, sizeof *work_count_) == 0;
  void* const page = has_room ? mmap(nullptr, sizeof *work_count_, PROT_WRITE, MAP_SHARED, file.get(), 0) : MAP_FAILED;
  if (page == MAP_FAILED) throw DeviceError(concat("cannot write '", path.string(), "': ", system_error_text()));
  work_count_ = static_cast<std::uint64_t*>(page);
  return request;
}

void LauncherLink::set_work_count(std::uint64_t count) {
  if (work_count_ != nullptr) std::atomic_ref(*work_count_).store(count, std::memory_order_relaxed);
}

void LauncherLink::send(const Message& message) {
  const std::lock_guard lock(mutex_);
  channel_.send(message);
}

Message LauncherLink::ask(const Message& question) {
  const std::lock_guard lock(mutex_);
  auto answer = channel_.send(question) ? channel_.receive() : std::nullopt;
  if (!answer) throw DeviceError("warpgauge is gone");
  return std::move(*answer);
}

bool LauncherLink::alive() {
  pollfd socket{channel_.descriptor(), 0, 0};
  return poll(&socket, 1, 0) <= 0;
}

}  // namespace warpgauge
