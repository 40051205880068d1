#include "base/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/error.hpp"
#include "base/scope_exit.hpp"

namespace warpgauge {
namespace {

std::vector<char*> c_array(Strings& strings) {
  std::vector<char*> pointers;
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

pid_t spawn(const Strings& command, const SpawnOptions& options) {
  // glibc 2.28's posix_spawn cannot set the child's working folder, so change ours around the call and let the child
  // inherit it.
  const Descriptor own_folder(options.folder.empty() ? -1 : open(".", O_PATH | O_CLOEXEC));
  if (own_folder && chdir(options.folder.c_str()) != 0)
    throw InputError(concat("cannot run '", command[0], "' in '", options.folder.string(), "': ", system_error_text()));
  const ScopeExit come_back(
      [&own_folder] { [[maybe_unused]] const bool failed = own_folder && fchdir(own_folder.get()) != 0; });
  Strings variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!options.environment.contains(text.substr(0, text.find('=')))) variables.push_back(text);
  }
  for (const auto& [name, value] : options.environment) variables.push_back(concat(name, '=', value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (options.input >= 0) posix_spawn_file_actions_adddup2(&actions, options.input, STDIN_FILENO);
  if (options.output >= 0) posix_spawn_file_actions_adddup2(&actions, options.output, STDOUT_FILENO);
  if (options.errors >= 0) posix_spawn_file_actions_adddup2(&actions, options.errors, STDERR_FILENO);
  Strings words = command;
  pid_t child = 0;
  errno = posix_spawnp(&child, words[0].c_str(), &actions, nullptr, c_array(words).data(), c_array(variables).data());
  const int cause = errno;
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) throw InputError(concat("cannot run '", command[0], "': ", std::generic_category().message(cause)));
  return child;
}

std::string run_tool(const Strings& command, const Path& folder) {
  constexpr std::size_t max_output = std::size_t{1} << 30U;
  const TemporaryFolder scratch;
  const Descriptor input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output(open((scratch.path() / "out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const Descriptor errors(open((scratch.path() / "err").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!output || !errors) throw InputError(concat("cannot write a temporary file: ", system_error_text()));
  const pid_t child = spawn(command, {{{"LC_ALL", "C"}}, input.get(), output.get(), errors.get(), folder});
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) {
    const std::string complaint = read_file(scratch.path() / "err", max_output);
    throw InputError(concat(Path(command[0]).filename().string(), " failed: ", trim(complaint).substr(0, 2000)));
  }
  return read_file(scratch.path() / "out", max_output);
}

std::optional<Path> find_on_path(const std::string& name) {
  const Strings folders = has_text(name, "/") ? Strings{""} : split(environment("PATH").value_or("/usr/bin:/bin"), ':');
  for (const auto& folder : folders) {
    const Path candidate = Path(folder) / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return std::nullopt;
}

std::string shell_line(const Strings& words) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  Strings quoted;
  for (const auto& word : words) {
    const bool safe = !word.empty() && word.find_first_not_of(plain) == std::string::npos;
    quoted.push_back(safe ? word : concat('\'', replace_all(word, "'", "'\\''"), '\''));
  }
  return join(quoted, " ");
}

}  // namespace warpgauge
