#include "collect/origins/python_caller.hpp"

#include <unordered_map>

#include "collect/origins/torch_compile.hpp"
#include "collect/origins/torch_modules.hpp"

namespace warpgauge::python {
namespace {

// torch.compile names a file by a hash, in a folder that is named by the hash's start: .../5g/c5gh7v....py
bool is_generated(const std::string& file) {
  constexpr std::size_t hashed_name = 55;
  const std::size_t name = file.rfind('/') + 1;
  return file.starts_with('<') || has_text(file, "/torchinductor_") ||
         (name >= 3 && file.size() - name == hashed_name && file.compare(name - 3, 2, file, name + 1, 2) == 0);
}

struct FunctionKind {
  enum class Owner { program, package, framework, compiler };
  std::string name, file;
  Owner owner = Owner::program;
  bool calls_module = false;
};

FunctionKind describe_function(const Owned& frame) {
  using Owner = FunctionKind::Owner;
  FunctionKind kind{text_of_code(frame, "co_name"), text_of_code(frame, "co_filename")};
  const bool is_of_modules = kind.file.ends_with("/torch/nn/modules/module.py");
  kind.calls_module = is_of_modules && kind.name == "_call_impl";
  if (is_generated(kind.file)) {
    kind.owner = Owner::compiler;
  } else if (is_of_modules || has_text(kind.file, "-packages/torch/") || has_text(kind.file, "-packages/triton/")) {
    kind.owner = Owner::framework;
  } else if (has_text(kind.file, "-packages/") || has_text(kind.file, "/lib/python3")) {
    kind.owner = Owner::package;
  }
  return kind;
}

// The table keeps each code object alive, so that no other gets its address.
const FunctionKind& function_of(const Owned& frame) {
  thread_local auto& known = *new std::unordered_map<Object, FunctionKind>;
  const auto code = call<Object>("PyFrame_GetCode", frame.get());
  const auto [entry, fresh] = known.try_emplace(code);
  if (fresh) {
    entry->second = describe_function(frame);
  } else {
    call<void>("Py_DecRef", code);
  }
  return entry->second;
}

std::optional<Origin> caller_from(Owned frame) {
  using Owner = FunctionKind::Owner;
  struct Place {
    const FunctionKind* function = nullptr;
    std::uint32_t line = 0;
  };
  Place found;
  Place in_forward;  // the outermost, since a decorator or helper inside it may have the same name
  Place in_package;  // a program that is itself installed has only such lines
  Place compiled;
  std::vector<Owned> modules;
  std::vector<Owned> outer_frames;
  for (; frame; go_outwards(frame)) {
    const FunctionKind& function = function_of(frame);
    if (function.calls_module) {
      if (Owned module = local_variable(frame, "self")) modules.push_back(std::move(module));
      outer_frames.clear();
      if (found.function == nullptr) found = in_forward;
      continue;
    }
    call<void>("Py_IncRef", frame.get());
    outer_frames.emplace_back(frame.get());
    if (found.function != nullptr || function.owner == Owner::framework) continue;
    const Place place{&function, static_cast<std::uint32_t>(call<int>("PyFrame_GetLineNumber", frame.get()))};
    if (function.owner == Owner::compiler) {
      if (compiled.function == nullptr) compiled = place;
      continue;
    }
    if (function.owner == Owner::program) found = place;
    if (function.name == "forward") in_forward = place;
    if (in_package.function == nullptr) in_package = place;
  }
  if (found.function == nullptr) found = in_package;
  if (found.function == nullptr) return std::nullopt;
  Origin origin{.function = found.function->name, .file = found.function->file, .line = found.line};
  name_module(origin, std::move(modules), outer_frames);
  if (compiled.function != nullptr) place_compiled_launch(origin, compiled.function->file, compiled.line);
  return origin;
}

}  // namespace

// The frames are read from here: a Python function of ours would be compiled by torch.compile.
std::optional<Origin> caller(const CallSite& site) {
  std::optional<Origin> found;
  read_own_frames(
      std::chrono::milliseconds(50), [&found](Owned frame) { found = caller_from(std::move(frame)); }, site);
  return found;
}

}  // namespace warpgauge::python
