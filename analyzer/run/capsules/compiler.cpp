#include "run/capsules/compiler.hpp"

#include <functional>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/toolkit.hpp"
#include "sass/cubin.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t largest_code = std::size_t{1} << 30U;

// From a rule for make: "TARGET: FILE FILE \", in which a space in a name has a backslash.
std::vector<Path> prerequisites_in(const std::string& rule) {
  const std::string text = replace_all(replace_all(rule.substr(rule.find(':') + 1), "\\\n", " "), "\\ ", "\t");
  std::vector<Path> files;
  for (const auto& word : split(text, ' ')) {
    if (!trim(word).empty()) files.emplace_back(replace_all(std::string(trim(word)), "\t", " "));
  }
  return files;
}

Path rule_file_of(const Path& cubin) { return cubin.string() + ".d"; }

}  // namespace

void compile_to_cubin(const Compilation& job, const Path& cubin) {
  if (Cubin::is_cubin(read_file_start(job.source, 64))) return write_file(cubin, read_file(job.source, largest_code));
  const auto nvcc = find_toolkit_program("nvcc");
  if (!nvcc) throw InputError("nvcc was not found; put it on the PATH or set CUDA_HOME, or give a cubin");
  Strings command{*nvcc, "-cubin", "-lineinfo", "-o", cubin};
  const auto chooses_arch = [](const std::string& flag) {
    return flag.starts_with("-arch") || flag.starts_with("-gencode") || flag.starts_with("--gpu-arch") ||
           flag.starts_with("--generate-code");
  };
  if (std::none_of(job.flags.begin(), job.flags.end(), chooses_arch)) command.push_back("-arch=" + job.arch);
  if (job.source.extension() != ".ptx") append(command, {"-x", "cu", "-MMD", "-MF", rule_file_of(cubin)});
  append(command, job.flags);
  command.push_back(absolute(job.source));
  run_tool(command);
}

std::vector<Path> files_read_for(const Compilation& job, const Path& cubin) {
  const Path rule = rule_file_of(cubin);
  return exists(rule) ? prerequisites_in(read_file(rule, largest_code)) : std::vector{job.source};
}

std::string kernel_in(const Path& cubin, const std::string& wanted, const KernelName& original) {
  const std::string bytes = read_file(cubin, largest_code);
  std::vector<KernelName> kernels;
  for (const auto& [name, function] : Cubin(bytes).functions) {
    if (function.is_kernel) kernels.emplace_back(name);
  }
  if (kernels.empty()) throw InputError("it has no kernel; a template needs an instantiation");
  // From the most exact test to the least.
  using Test = std::function<bool(const KernelName&)>;
  const std::vector<Test> for_wanted{
      [&](const auto& k) { return wanted == k.mangled || wanted == k.demangled || wanted == k.brief; },
      [&](const auto& k) { return wanted == k.function; }};
  const std::vector<Test> for_original{[&](const auto& k) { return k.identity == original.identity; },
                                       [&](const auto& k) { return k.function == original.function; },
                                       [](const auto&) { return true; }};
  for (const Test& test : wanted.empty() ? for_original : for_wanted) {
    if (std::count_if(kernels.begin(), kernels.end(), test) == 1)
      return std::find_if(kernels.begin(), kernels.end(), test)->mangled;
  }
  Strings names;
  for (const KernelName& kernel : kernels) names.push_back(kernel.brief);
  throw InputError(concat("name one of its kernels with --kernel: ", join(names, ", ")));
}

}  // namespace warpgauge
