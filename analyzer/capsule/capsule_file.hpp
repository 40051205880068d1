#pragma once

#include <span>

#include "base/files.hpp"
#include "capsule/capsule.hpp"

namespace warpgauge {

inline constexpr const char* capsule_extension = ".wgkernel";

// By its first bytes, or by its name, so that a damaged one is reported as such.
bool is_capsule(const Path& path);

// Appends to a capsule's file, which only its owner may read. Its functions throw InputError.
class CapsuleWriter {
 public:
  // It creates the file if that is missing.
  explicit CapsuleWriter(Path path);

  // Compresses them in parallel.
  std::vector<Capsule::Frame> add(std::span<const std::string_view> parts);
  // Makes the file whole. A later description replaces an earlier one.
  void describe(const Capsule& capsule);

 private:
  Capsule::Frame append(std::string_view bytes);

  Path path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
};

// Reads a capsule, and runs nothing. Its functions throw InputError, which names the file and the damage.
class CapsuleFile {
 public:
  explicit CapsuleFile(Path path);

  // `to` must have the frame's size. Any thread may call this.
  void read(Capsule::Frame frame, std::span<char> to) const;
  [[nodiscard]] std::string cubin() const { return read_whole(capsule.cubin); }
  // Reads every frame against its checksum.
  void verify() const;

  Capsule capsule;

 private:
  [[nodiscard]] std::string stored(ByteRange range) const;
  [[nodiscard]] std::string read_whole(Capsule::Frame frame) const;
  void unpack(std::string_view packed, std::span<char> to) const;
  void check_description() const;
  [[noreturn]] void fail(const std::string& complaint) const;

  Path path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
};

}  // namespace warpgauge
