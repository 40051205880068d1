#include "run/launcher/run.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <list>

#include "base/debug_log.hpp"
#include "base/secrets.hpp"
#include "protocol/channel.hpp"
#include "run/launcher/program.hpp"

namespace warpgauge {
namespace {

// What a collector is busy with.
struct CurrentStep {
  using Clock = std::chrono::steady_clock;

  // Empty during the first second of an activity that has no estimate, since most of those end at once.
  [[nodiscard]] std::string text() const {
    const double elapsed = std::chrono::duration<double>(Clock::now() - since).count();
    const long left = std::lround(progress.seconds_left - elapsed);
    if (progress.activity.empty() || (progress.seconds_left == 0 && elapsed < 1)) return "";
    if (left > 1) return concat(progress.activity, ", about ", left, " s left");
    return elapsed < 1 ? progress.activity : concat(progress.activity, ", ", std::lround(elapsed), " s so far");
  }

  message::Progress progress;
  Clock::time_point since = Clock::now();
};

class Run {
 public:
  Run(const Strings& command, const SpawnOptions& options, Descriptor listener, const RunHooks& hooks)
      : listener_(std::move(listener)), hooks_(hooks), program_(command, options) {}

  RunResult serve() {
    while (step()) {
    }
    hooks_.progress("");
    RunResult result = recorder_.finish();
    if (!ended_on_purpose_) result.program_failure = program_.failure();
    result.interrupted = program_.interrupted();
    return result;
  }

 private:
  struct Connection {
    Channel channel;
    pid_t pid;
    std::size_t process;
    CurrentStep activity{};
  };

  [[nodiscard]] bool is_awaited(const Connection& connection) const {
    const int tolerated = recorder_.processes()[connection.process].unfinished.empty() ? 0 : 1;
    return program_.interruptions() <= tolerated && kill(connection.pid, 0) == 0;
  }

  [[nodiscard]] bool is_window_over() const {
    const auto is_done = [this](const Connection& connection) {
      return recorder_.processes()[connection.process].said_goodbye;
    };
    return hooks_.window_end && steady_seconds() > *hooks_.window_end &&
           std::all_of(connections_.begin(), connections_.end(), is_done);
  }

  // False when there is nothing more to wait for.
  bool step() {
    constexpr int recheck_ms = 100;
    // A process that outlives the program is waited for, but not a forked child that merely inherited a socket.
    const bool anyone_alive = !program_.ended() || std::any_of(connections_.begin(), connections_.end(),
                                                               [this](const Connection& c) { return is_awaited(c); });
    std::vector<pollfd> watched{{program_.descriptor(), POLLIN, 0}, {listener_.get(), POLLIN, 0}};
    for (const Connection& connection : connections_) watched.push_back({connection.channel.descriptor(), POLLIN, 0});
    const int ready = poll(watched.data(), watched.size(), anyone_alive ? recheck_ms : 0);
    if (ready == 0 && !anyone_alive) return false;
    if (is_window_over()) {
      if (!program_.ended())
        hooks_.notice(concat("the --duration is over; the program runs on as process ", program_.leave_running()));
      return false;
    }

    auto entry = watched.begin() + 2;
    connections_.remove_if([&](Connection& connection) { return (entry++)->revents != 0 && !read_from(connection); });
    if (watched[1].revents != 0) accept_connection();
    const bool was_interrupted = program_.interrupted();
    program_.update();
    const bool pending = std::any_of(recorder_.processes().begin(), recorder_.processes().end(),
                                     [](const ProcessRecord& process) { return !process.unfinished.empty(); });
    if (program_.interrupted() && !was_interrupted && pending)
      hooks_.notice("interrupted: finishing the pending launches; interrupt again to end at once");
    show_progress(ready == 0 && program_.ended() ? "waiting for the program's other GPU processes to end" : "");
    return true;
  }

  void show_progress(std::string text) const {
    for (const Connection& connection : connections_) {
      if (std::string own = connection.activity.text(); !own.empty()) text = std::move(own);
    }
    hooks_.progress(text);
  }

  void accept_connection() {
    Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    ucred peer{};
    socklen_t size = sizeof peer;
    if (!socket || getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return;
    connections_.push_back({Channel(std::move(socket)), peer.pid, recorder_.add_process()});
  }

  // False once the connection is to be closed.
  bool read_from(Connection& connection) {
    bool open = connection.channel.fill();
    while (auto message = connection.channel.take()) {
      follow(connection, *message);
      if (const auto answer = recorder_.take(connection.process, std::move(*message))) connection.channel.send(*answer);
      // A collector of any release leaves its program alone when the socket closes in place of an answer.
      if (recorder_.processes()[connection.process].is_refused) {
        open = false;
        break;
      }
    }
    if (!open) recorder_.disconnect(connection.process);
    return open;
  }

  void follow(Connection& connection, const Message& sent) {
    if (const auto* begun = std::get_if<message::LaunchBegun>(&sent))
      connection.activity = {
          {KernelName(begun->launch.mangled).brief + ": saving memory, and the program's own launch"}};
    if (std::holds_alternative<message::LaunchDone>(sent)) connection.activity = {};
    if (const auto* progress = std::get_if<message::Progress>(&sent)) connection.activity = {*progress};
    if (const auto* trouble = std::get_if<message::Trouble>(&sent))
      ended_on_purpose_ = ended_on_purpose_ || trouble->stopped_program;
    if (!std::holds_alternative<message::Finished>(sent)) return;
    ended_on_purpose_ = true;
    program_.kill();
    for (const Connection& other : connections_) {
      if (other.pid > 0) kill(other.pid, SIGKILL);
    }
  }

  Descriptor listener_;
  const RunHooks& hooks_;
  Program program_;
  std::list<Connection> connections_;
  Recorder recorder_{hooks_};
  bool ended_on_purpose_ = false;
};

}  // namespace

RunResult run_program(const Strings& command, SpawnOptions options, const Path& collector, bool nvtx,
                      const RunHooks& hooks) {
  const TemporaryFolder folder;
  const Path socket = folder.path() / "socket";
  options.environment[socket_variable] = socket.string();
  options.environment["CUDA_INJECTION64_PATH"] = collector.string();
  if (nvtx) options.environment["NVTX_INJECTION64_PATH"] = collector.string();
  debug_log("starting ", shell_line(mask_secrets(command)));
  RunResult result = Run(command, options, Channel::listen(socket), hooks).serve();
  debug_log("the program has ended");
  for (const ProcessRecord& process : result.processes) {
    std::uint64_t started = 0;
    read_file_start(folder.path() / work_count_file(process.hello.process), sizeof started)
        .copy(reinterpret_cast<char*>(&started), sizeof started);
    if (process.said_goodbye || started <= process.work_count) continue;
    const std::uint64_t unsent = started - process.work_count;
    result.problems.push_back(
        {ProblemCode::lost,
         concat("Process ", process.hello.process, " ended abruptly, and the trace lacks its last ", unsent,
                unsent == 1 ? " launch or copy." : " launches and copies."),
         "Let the process exit normally, or idle for a moment before it ends."});
  }
  return result;
}

}  // namespace warpgauge
