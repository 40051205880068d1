#include "collect/config_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"

namespace warpgauge {
namespace {

// Requests share this many files, so the folder never needs cleaning.
constexpr std::uint64_t slots = 64;
constexpr std::size_t largest_entry = std::size_t{16} << 20U;

}  // namespace

ConfigCache::ConfigCache(const Path& folder, const std::string& request)
    : request_(hex_text(hash_bytes(request)) + ' '),
      file_(folder.empty() ? Path() : folder / concat("config-", hash_bytes(request) % slots)) {}

Path ConfigCache::users_folder() {
  const Path chosen = environment("XDG_CACHE_HOME").value_or("");
  const Path root = chosen.empty() ? Path(environment("HOME").value_or("")) : chosen;
  struct stat status {};
  if (!root.is_absolute() || stat(root.c_str(), &status) != 0 || status.st_uid != geteuid()) return {};
  return root / (chosen.empty() ? ".cache/warpgauge" : "warpgauge");
}

std::string ConfigCache::read() const {
  try {
    std::error_code ignored;
    return is_regular_file(file_, ignored) ? read_file(file_, largest_entry) : "";
  } catch (const InputError&) {
    return "";
  }
}

// The image has a checksum because CUPTI does not survive a damaged one.
std::string ConfigCache::header(const std::string& chip, const Strings& counters, std::string_view image) const {
  return concat(request_, chip, ' ', hex_text(hash_bytes(join(counters, " "))), ' ', hex_text(hash_bytes(image)), '\n');
}

bool ConfigCache::has_entry() const { return read().starts_with(request_); }

ConfigCache::Image ConfigCache::load(const std::string& chip, const Strings& counters) const {
  const std::string entry = read();
  const std::string_view image = std::string_view(entry).substr(entry.find('\n') + 1);
  return entry.starts_with(header(chip, counters, image)) ? Image(image.begin(), image.end()) : Image();
}

void ConfigCache::store(const std::string& chip, const Strings& counters, const Image& image) const {
  if (file_.empty() || load(chip, counters) == image) return;
  const std::string bytes(image.begin(), image.end());
  try {
    std::error_code ignored;
    create_directories(file_.parent_path(), ignored);
    write_file(file_, header(chip, counters, bytes) + bytes);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the next run builds it again
  }
}

}  // namespace warpgauge
