#include "collect/origins/jit_kernels.hpp"

#include "base/text.hpp"
#include "collect/origins/python_frames.hpp"

namespace warpgauge::python {
namespace {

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
        text_of(Owned(index ? call<Object>("PyObject_GetItem", names.get(), index.get()) : nullptr).get());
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
    for (const char* name : {"kernel", "self"}) {
      const Owned kernel = local_variable(frame, name);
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
    arguments = local_variable(frame, "bound_args");
  std::map<std::string, std::string> tensors;
  Object name = nullptr;
  Object value = nullptr;
  for (std::ptrdiff_t at = 0; arguments && call<int>("PyDict_Next", arguments.get(), &at, &name, &value) != 0;) {
    if (std::string text = tensor_text(value); !text.empty()) tensors[text_of(name)] = std::move(text);
  }
  return tensors;
}

// A RawKernel keeps its compiled functions in a list that has no name in Python. Its `kernel` would compile one.
constexpr const char* find_raw_kernel = R"(
import gc
import sys
kind = sys.modules["cupy"].RawKernel
for kernel in [item for item in gc.get_objects() if type(item) is kind]:
    compiled = [item for part in gc.get_referents(kernel) if type(part) is list for item in part]
    if any(getattr(item, "ptr", None) == function for item in compiled):
        result = kernel.code
)";

}  // namespace

std::string triton_settings() {
  std::string found;
  read_own_frames(std::chrono::seconds(1), [&found](Owned frame) { found = settings_from(std::move(frame)); });
  return found;
}

std::map<std::string, std::string> triton_tensors() {
  std::map<std::string, std::string> found;
  read_own_frames(std::chrono::milliseconds(50), [&found](Owned frame) { found = tensors_from(std::move(frame)); });
  return found;
}

std::string cupy_source(const void* function) {
  std::string found;
  read_own_frames(std::chrono::seconds(1), [&](Owned /*frame*/) {
    found = run_script(concat("function = ", reinterpret_cast<std::uintptr_t>(function), find_raw_kernel));
  });
  return found;
}

}  // namespace warpgauge::python
