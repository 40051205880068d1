#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "protocol/messages.hpp"

namespace warpgauge {

// One end of a local socket that carries messages. Not thread-safe.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  static std::optional<Channel> connect(const Path& path);
  static Descriptor listen(const Path& path);

  // False if the other end is gone.
  bool send(const Message& message);
  // Waits for a message; nothing if the other end is gone.
  std::optional<Message> receive();

  // For a poll loop: `fill` reads once and returns false at the end; `take` returns a message that has arrived whole.
  [[nodiscard]] bool is_readable_within(std::chrono::milliseconds time) const;
  bool fill();
  std::optional<Message> take();
  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  Descriptor socket_;
  std::string buffer_;
  std::size_t consumed_ = 0;
};

}  // namespace warpgauge
