#include "base/toolkit.hpp"

#include <atomic>

#include "base/process.hpp"

namespace warpgauge {
namespace {

// Never freed, since another thread may be reading.
std::atomic<const std::vector<Path>*> given_wheel_roots;

}  // namespace

std::vector<Path> toolkit_roots() {
  std::vector<Path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment(variable); root && !root->empty()) roots.emplace_back(*root);
  }
  if (const Path built_with = WARPGAUGE_CUDA_ROOT; !built_with.empty()) roots.push_back(built_with);
  if (const auto compiler = find_on_path("nvcc")) roots.push_back(compiler->parent_path().parent_path());
  if (const auto prefix = environment("CONDA_PREFIX")) roots.emplace_back(*prefix);
  roots.emplace_back("/usr/local/cuda");
  roots.emplace_back("/opt/cuda");
  return roots;
}

std::vector<Path> wheel_roots() {
  std::vector<Path> roots;
  for (const auto& root : split(environment("WARPGAUGE_WHEELS").value_or(""), ':')) {
    if (!root.empty()) roots.emplace_back(root);
  }
  if (const std::vector<Path>* given = given_wheel_roots.load()) append(roots, *given);
  return roots;
}

void set_wheel_roots(std::vector<Path> roots) { given_wheel_roots = new std::vector<Path>(std::move(roots)); }

std::optional<Path> find_toolkit_program(const std::string& name) {
  if (const auto only = environment("WARPGAUGE_TOOL_DIR")) return find_on_path(concat(*only, '/', name));
  if (auto found = find_on_path(name)) return std::filesystem::absolute(*found);
  std::vector<Path> roots = toolkit_roots();
  roots.push_back(own_executable().parent_path().parent_path() / "tools");  // where scripts/setup puts them
  append(roots, wheel_roots());
  for (const auto& root : roots) {
    if (auto found = find_on_path((root / "bin" / name).string())) return found;
  }
  return std::nullopt;
}

std::optional<Path> find_sanitizer_library() {
  std::vector<Path> places;
  for (const std::vector<Path>& roots : {toolkit_roots(), wheel_roots()}) {
    for (const Path& root : roots) {
      for (const char* folder : {"compute-sanitizer", "lib"})
        places.push_back(root / folder / "libsanitizer-public.so");
    }
  }
  if (const auto named = environment("WARPGAUGE_SANITIZER")) places = {*named};
  for (const Path& place : places) {
    if (std::error_code ignored; is_regular_file(place, ignored)) return absolute(place);
  }
  return std::nullopt;
}

}  // namespace warpgauge
