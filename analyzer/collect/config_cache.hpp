#pragma once

#include <cstdint>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpgauge {

// Keeps a counter configuration between runs, because CUPTI takes 0.2 s to schedule the passes. Any failure is a miss.
class ConfigCache {
 public:
  using Image = std::vector<std::uint8_t>;

  // `request` is all that the configuration depends on and that is known before the chip is. An empty folder is no
  // cache.
  ConfigCache(const Path& folder, const std::string& request);
  // Empty if the user has none of their own, as under sudo.
  static Path users_folder();

  // For this request, on some chip.
  [[nodiscard]] bool has_entry() const;
  // Empty on a miss.
  [[nodiscard]] Image load(const std::string& chip, const Strings& counters) const;
  void store(const std::string& chip, const Strings& counters, const Image& image) const;

 private:
  [[nodiscard]] std::string read() const;
  [[nodiscard]] std::string header(const std::string& chip, const Strings& counters, std::string_view image) const;

  std::string request_;
  Path file_;
};

}  // namespace warpgauge
