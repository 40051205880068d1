#include "collect/origins/python.hpp"

#include "base/debug_log.hpp"
#include "collect/origins/python_api.hpp"
#include "collect/origins/torch_modules.hpp"

namespace warpgauge {
namespace {

using python::attribute;
using python::call;
using python::Object;
using python::Owned;

std::string text_of(const Owned& value) { return python::text_of(value.get()); }

std::string printed(Object value) { return text_of(Owned(call<Object>("PyObject_Str", value))); }

std::string text_of_code(const Owned& frame, const char* name) {
  return text_of(attribute(Owned(call<Object>("PyFrame_GetCode", frame.get())).get(), name));
}

void go_outwards(Owned& frame) { frame.reset(call<Object>("PyFrame_GetBack", frame.get())); }

// torch.compile names a file by a hash, in a folder that is named by the hash's start: .../5g/c5gh7v....py
bool is_generated(const std::string& file) {
  constexpr std::size_t hashed_name = 55;
  const std::size_t name = file.rfind('/') + 1;
  return file.starts_with('<') || has_text(file, "/torchinductor_") ||
         (name >= 3 && file.size() - name == hashed_name && file.compare(name - 3, 2, file, name + 1, 2) == 0);
}

bool is_installed_or_generated(const std::string& file) {
  return is_generated(file) || has_text(file, "-packages/") || has_text(file, "/lib/python3");
}

bool is_framework_or_generated(const std::string& file) {
  return is_generated(file) || has_text(file, "-packages/torch/") || has_text(file, "-packages/triton/");
}

// Before Python 3.13 this makes the frame keep a copy of its variables, and so their tensors. Never use it on the
// program's own frames.
Owned locals_of(const Owned& frame) { return attribute(frame.get(), "f_locals"); }

Owned local_variable(const Owned& locals, const char* name) {
  Owned value(locals ? call<Object>("PyMapping_GetItemString", locals.get(), name) : nullptr);
  call<void>("PyErr_Clear");
  return value;
}

std::optional<Origin> caller_from(Owned frame) {
  std::optional<Origin> found;
  std::optional<Origin> in_forward;  // the outermost, since a decorator or helper inside it may have the same name
  std::optional<Origin> in_package;  // a program that is itself installed has only such lines
  std::vector<Owned> modules;
  std::vector<Owned> outer_frames;
  for (; frame; go_outwards(frame)) {
    call<void>("Py_IncRef", frame.get());
    outer_frames.emplace_back(frame.get());
    std::string function = text_of_code(frame, "co_name");
    if (found && function != "_call_impl") continue;
    std::string file = text_of_code(frame, "co_filename");
    if (file.ends_with("/torch/nn/modules/module.py")) {
      if (function != "_call_impl") continue;
      if (Owned module = local_variable(locals_of(frame), "self")) modules.push_back(std::move(module));
      outer_frames.clear();
      if (!found) found = in_forward;
    } else if (!found && !is_framework_or_generated(file)) {
      const bool own = !is_installed_or_generated(file);
      const Origin place{.function = std::move(function),
                         .file = std::move(file),
                         .line = static_cast<std::uint32_t>(call<int>("PyFrame_GetLineNumber", frame.get()))};
      if (own) found = place;
      if (place.function == "forward") in_forward = place;
      if (!in_package) in_package = place;
    }
  }
  if (!found) found = std::move(in_package);
  if (found) name_module(*found, std::move(modules), outer_frames);
  return found;
}

// Of Triton's CompiledKernel, whose constants are keyed by a tuple that starts with the parameter's index.
std::string settings_of(Object kernel) {
  const Owned source = attribute(kernel, "src");
  const Owned constants = attribute(source.get(), "constants");
  const Owned names = attribute(attribute(source.get(), "fn").get(), "arg_names");
  Strings settings;
  Object key = nullptr;
  Object value = nullptr;
  for (std::ptrdiff_t at = 0;
       constants && names && call<int>("PyDict_Next", constants.get(), &at, &key, &value) != 0;) {
    const Owned index(call<Object>("PySequence_GetItem", key, std::ptrdiff_t{0}));
    const std::string name =
        text_of(Owned(index ? call<Object>("PyObject_GetItem", names.get(), index.get()) : nullptr));
    const std::string text = printed(value);
    // An object's address differs from run to run.
    if (!name.empty()) settings.push_back(concat(name, '=', text.substr(0, text.find(" at 0x"))));
  }
  const Owned metadata = attribute(kernel, "metadata");
  for (const char* option : {"num_warps", "num_stages"}) {
    if (const Owned chosen = attribute(metadata.get(), option))
      settings.push_back(concat(option, '=', printed(chosen.get())));
  }
  return join(settings, ", ");
}

// JITFunction.run has the CompiledKernel as `kernel`, and the CompiledKernel's own launcher as `self`.
std::string settings_from(Owned frame) {
  for (; frame && has_text(text_of_code(frame, "co_filename"), "/triton/"); go_outwards(frame)) {
    const Owned locals = locals_of(frame);
    for (const char* name : {"kernel", "self"}) {
      const Owned kernel = local_variable(locals, name);
      if (attribute(kernel.get(), "packed_metadata")) return settings_of(kernel.get());
    }
  }
  return "";
}

Owned result_of_method(Object object, const char* name) {
  const Owned method = attribute(object, name);
  Owned result(method ? call<Object>("PyObject_CallObject", method.get(), nullptr) : nullptr);
  call<void>("PyErr_Clear");
  return result;
}

// Empty unless it is a tensor of PyTorch's.
std::string tensor_text(Object value) {
  const Owned strides = result_of_method(value, "stride");
  const Owned type = attribute(value, "dtype");
  const Owned shape = attribute(value, "shape");
  const Owned sizes(strides && type && shape ? call<Object>("PySequence_List", shape.get()) : nullptr);
  if (!sizes) return "";
  const std::string text = concat(replace_all(printed(type.get()), "torch.", ""), ' ', printed(sizes.get()));
  const bool is_contiguous = printed(result_of_method(value, "is_contiguous").get()) == "True";
  return is_contiguous ? text : concat(text, ", strides ", printed(strides.get()));
}

// JITFunction.run has the arguments by name as `bound_args`.
std::map<std::string, std::string> tensors_from(Owned frame) {
  Owned arguments;
  for (; frame && !arguments && has_text(text_of_code(frame, "co_filename"), "/triton/"); go_outwards(frame))
    arguments = local_variable(locals_of(frame), "bound_args");
  std::map<std::string, std::string> tensors;
  Object name = nullptr;
  Object value = nullptr;
  for (std::ptrdiff_t at = 0; arguments && call<int>("PyDict_Next", arguments.get(), &at, &name, &value) != 0;) {
    if (std::string text = tensor_text(value); !text.empty()) tensors[python::text_of(name)] = std::move(text);
  }
  return tensors;
}

}  // namespace

void call_in_python_soon(void (*action)()) {
  int (*const pending)(void*) = [](void* function) {
    log_failure(reinterpret_cast<void (*)()>(function));
    return 0;
  };
  if (python::is_running()) call<int>("Py_AddPendingCall", pending, reinterpret_cast<void*>(action));
}

void run_in_python(const char* script) {
  constexpr int statements = 257;  // Py_file_input
  const Owned code(call<Object>("Py_CompileString", script, "<warpgauge>", statements));
  const Owned globals(call<Object>("PyDict_New"));
  if (code && globals) {
    call<int>("PyDict_SetItemString", globals.get(), "__builtins__", call<Object>("PyEval_GetBuiltins"));
    if (Owned(call<Object>("PyEval_EvalCode", code.get(), globals.get(), globals.get()))) return;
  }
  debug_log("our Python script has failed");
  call<void>("PyErr_Clear");
}

// The frames are read from here: a Python function of ours would be compiled by torch.compile.
std::optional<Origin> python_caller() {
  std::optional<Origin> found;
  python::read_own_frames(std::chrono::milliseconds(50),
                          [&found](Owned frame) { found = caller_from(std::move(frame)); });
  return found;
}

std::string triton_settings() {
  std::string found;
  python::read_own_frames(std::chrono::seconds(1), [&found](Owned frame) { found = settings_from(std::move(frame)); });
  return found;
}

std::map<std::string, std::string> triton_tensors() {
  std::map<std::string, std::string> found;
  python::read_own_frames(std::chrono::milliseconds(50),
                          [&found](Owned frame) { found = tensors_from(std::move(frame)); });
  return found;
}

}  // namespace warpgauge
