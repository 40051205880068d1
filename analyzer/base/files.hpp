#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace warpgauge {

using Path = std::filesystem::path;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();
  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// A folder that only this user can enter, removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  // On the file system of `file`, so that a file from the folder can be renamed to it.
  explicit TemporaryFolder(const Path& file);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

// These three functions throw InputError, naming the file and the cause.
std::string read_file(const Path& path, std::size_t max_bytes);
// Writes the file atomically. A file that is replaced keeps its permissions, and a read-only one is refused. A device
// or pipe, such as /dev/stdout, is written in place.
void write_file(const Path& path, std::string_view bytes);
void require_writable(const Path& path);

// Takes an exclusive lock for changing the file, and holds it until the returned descriptor is closed. The lock is on
// the file's folder, because a lock on the file would be lost when the file is replaced.
[[nodiscard]] Descriptor lock_for_change(const Path& path);
// Whether the path names a device or a pipe.
bool is_stream(const Path& path);

// The first bytes of a regular file; empty for anything else.
std::string read_file_start(const Path& path, std::size_t size);
bool write_all(int descriptor, std::string_view bytes);
std::string system_error_text();
std::optional<std::string> environment(const char* name);
Path own_executable();

}  // namespace warpgauge
