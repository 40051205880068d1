#include "run/launcher/code_library.hpp"

#include <thread>

#include "base/error.hpp"
#include "base/scope_exit.hpp"
#include "base/toolkit.hpp"
#include "sass/cubin.hpp"
#include "sass/disassembly.hpp"

namespace warpgauge {
namespace {

// A module below this size is disassembled whole. That takes little longer than one function, and no later launch has
// to wait.
constexpr std::size_t small_module_bytes = std::size_t{1} << 20U;
constexpr unsigned most_disassemblers = 16;

}  // namespace

CodeLibrary::CodeLibrary()
    : nvdisasm_(find_toolkit_program("nvdisasm")),
      free_cores_(std::clamp(std::thread::hardware_concurrency() * 3 / 4, 1U, most_disassemblers)) {}

void CodeLibrary::add(message::Cubin cubin) {
  Module& module = modules_[cubin.module];
  if (module.bytes.empty()) {
    module.bytes = std::move(cubin.bytes);
    if (module.bytes.size() < small_module_bytes) cubin.functions = keys_of(Cubin(module.bytes).functions);
  }
  const std::lock_guard lock(mutex_);
  const bool is_queued = !module.waiting.empty();
  for (const auto& name : cubin.functions) {
    if (module.started.insert(name).second) module.waiting.push_back(name);
  }
  if (!is_queued && !module.waiting.empty())
    jobs_.emplace(cubin.module, std::async(std::launch::async, &CodeLibrary::run_job, this, std::ref(module)));
}

CodeLibrary::Disassembly CodeLibrary::run_job(Module& module) {
  free_cores_.acquire();
  const ScopeExit release([this] { free_cores_.release(); });
  std::unique_lock lock(mutex_);
  const Strings names = std::exchange(module.waiting, {});
  lock.unlock();
  try {
    return {disassemble(module.bytes, names, nvdisasm_)};
  } catch (const InputError& error) {
    return {disassemble(module.bytes, names, std::nullopt), error.what()};
  }
}

void CodeLibrary::add_to(Capture& capture, const AddLines& add_lines) {
  std::set<std::pair<std::string, std::string>> used;
  for (const Launch& launch : capture.launches) {
    if (!launch.module.empty() && !launch.counts && !launch.samples) used.emplace(launch.module, launch.mangled);
    for (const auto& table : {launch.counts, launch.samples}) {
      for (const auto& name : table ? table->functions : Strings()) used.emplace(table->module, name);
    }
  }
  if (!nvdisasm_ && !used.empty()) {
    capture.notes.push_back(
        {NoteCode::no_sass_text,
         "nvdisasm (part of the CUDA toolkit) was not found, so there are lines and counts but no SASS text. "
         "Put it on the PATH, or set CUDA_HOME."});
  }
  for (const auto& [module, job] : jobs_) {
    const auto wanted = used.lower_bound({module, ""});
    if (wanted == used.end() || wanted->first != module) continue;
    const auto& [functions, failure] = job.get();
    if (!failure.empty()) add_once(capture.notes, {NoteCode::no_sass_text, "No SASS text: " + failure});
    for (const FunctionCode& function : functions) {
      if (used.erase({module, function.name}) == 0) continue;
      FunctionCode& added = capture.functions.emplace_back(function);
      added.module = module;
      if (!nvdisasm_ || !failure.empty()) add_lines(modules_[module].bytes, added);
    }
  }
}

}  // namespace warpgauge
