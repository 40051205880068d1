#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace warpgauge {
namespace {

[[noreturn]] void fail(std::string_view verb, const Path& path) {
  throw InputError(concat("cannot ", verb, " '", path.string(), "': ", system_error_text()));
}

// Renaming onto a symbolic link would replace the link and leave its target stale.
Path behind_links(const Path& path) {
  std::error_code error;
  const Path target = std::filesystem::canonical(path, error);
  return error ? path : target;
}

Path folder_holding(const Path& path) { return absolute(behind_links(path)).parent_path(); }

// Check explicitly for a read-only file: rename() needs only the folder's permission, and root passes every access
// check.
void refuse_read_only(const Path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && ((status.st_mode & 0222U) == 0 || access(path.c_str(), W_OK) != 0))
    throw InputError(concat("cannot write '", path.string(), "': it is read-only"));
}

}  // namespace

bool is_stream(const Path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return false;
  const bool own_descriptor = path.string().starts_with("/dev/std") || path.string().starts_with("/dev/fd/");
  return own_descriptor || (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

TemporaryFolder::TemporaryFolder() {
  // The folder may hold a Unix socket, whose path is limited to 107 bytes, so a long TMPDIR cannot be used.
  constexpr std::size_t longest_parent = 70;
  for (const std::string& parent : {environment("TMPDIR").value_or(""), std::string("/tmp"), std::string("/dev/shm")}) {
    std::string pattern = parent + "/warpgauge-XXXXXX";
    if (parent.starts_with('/') && parent.size() <= longest_parent && mkdtemp(pattern.data()) != nullptr) {
      path_ = pattern;
      return;
    }
  }
  fail("create a temporary folder in", "/tmp");
}

TemporaryFolder::TemporaryFolder(const Path& file) {
  std::string pattern = absolute(file).string() + ".partial-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail("write", file);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const Path& path, std::size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail("read", path);
  // A pipe or a device may never end, and a growing string takes up to twice its size.
  constexpr std::size_t most_from_a_stream = std::size_t{1} << 30U;
  std::error_code has_no_size;
  const std::uintmax_t size = file_size(path, has_no_size);
  const std::size_t limit = has_no_size ? std::min(max_bytes, most_from_a_stream) : max_bytes;
  const auto require_room = [&](std::uintmax_t needed) {
    if (needed > limit)
      throw InputError(concat("'", path.string(), "' is larger than the limit of ", limit >> 20U, " MiB"));
  };
  std::string bytes;
  if (!has_no_size) {
    require_room(size);
    bytes.reserve(size);
  }
  std::array<char, 65536> block{};
  while (true) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR) fail("read", path);
    if (count < 0) continue;
    require_room(bytes.size() + static_cast<std::size_t>(count));
    bytes.append(block.data(), static_cast<std::size_t>(count));
  }
}

void write_file(const Path& path, std::string_view bytes) {
  if (is_stream(path)) {
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (!stream || !write_all(stream.get(), bytes)) fail("write", path);
    return;
  }
  refuse_read_only(path);
  const Path target = behind_links(path);
  struct stat old {};
  const bool replaces = stat(target.c_str(), &old) == 0;
  const NoSignals until_renamed;  // otherwise Ctrl-C would leave the partial file behind
  const Path partial = concat(target.string(), ".partial-", getpid());
  const Descriptor file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666));
  if (!file) fail("write", path);
  if (replaces) {
    // Keep the old file's group, and its owner if we are root. Only root may change a file's owner.
    [[maybe_unused]] const int failed = fchown(file.get(), geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
    fchmod(file.get(), old.st_mode & 0777U);
  }
  if (!write_all(file.get(), bytes) || fsync(file.get()) != 0 || rename(partial.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(partial.c_str());
    errno = cause;
    fail("write", path);
  }
}

void require_writable(const Path& path) {
  if (is_stream(path)) return;
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError(concat("cannot write '", path.string(), "': it is a folder"));
  }
  if (access((folder_holding(path) / "").c_str(), W_OK) != 0) fail("write", path);
  refuse_read_only(path);
}

Descriptor lock_for_change(const Path& path) {
  Descriptor folder(open(folder_holding(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || TEMP_FAILURE_RETRY(flock(folder.get(), LOCK_EX)) != 0) fail("lock the folder of", path);
  return folder;
}

std::string read_file_start(const Path& path, std::size_t size) {
  std::error_code not_regular;
  size = std::min<std::uintmax_t>(size, std::filesystem::file_size(path, not_regular));
  if (not_regular) return {};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(size, '\0');
  bytes.resize(file ? static_cast<std::size_t>(std::max<ssize_t>(read(file.get(), bytes.data(), size), 0)) : 0);
  return bytes;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

std::string system_error_text() { return std::generic_category().message(errno); }

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

Path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace warpgauge
