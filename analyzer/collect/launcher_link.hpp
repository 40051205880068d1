#pragma once

#include <mutex>

#include "collect/measurer.hpp"
#include "protocol/channel.hpp"

namespace warpgauge {

message::Hello hello_of_this_process();

// A collector's end of the channel. Thread-safe.
class LauncherLink final : public Reporter {
 public:
  // Null if there is no launcher.
  static std::unique_ptr<LauncherLink> connect();
  explicit LauncherLink(Channel channel) : channel_(std::move(channel)) {}

  // The handshake. Throws if the launcher is of another version, or has refused this one.
  Request introduce();
  void send(const Message& message) override;
  // Throws DeviceError if the launcher is gone.
  Message ask(const Message& question) override;
  void set_work_count(std::uint64_t count) override;
  [[nodiscard]] bool alive();

 private:
  std::mutex mutex_;
  Channel channel_;
  std::uint64_t* work_count_ = nullptr;
};

}  // namespace warpgauge
