#include "collect/origins/python_api.hpp"

#include <dlfcn.h>

#include <atomic>

#include "base/debug_log.hpp"
#include "base/scope_exit.hpp"

namespace warpgauge::python {
namespace {

// Inside a function of torch.compile, Dynamo compiles each new frame through this thread's callback. Returns the
// callback that this one replaces, or null without PyTorch.
Owned exchange_dynamo_callback(Object callback) {
  const auto torch = call<Object>("PyDict_GetItemString", call<Object>("PySys_GetObject", "modules"), "torch");
  Owned set = attribute(torch, "_C");
  for (const char* name : {"_dynamo", "eval_frame", "set_eval_frame"}) set = attribute(set.get(), name);
  if (!set || callback == nullptr) return nullptr;
  const Owned arguments(call<Object>("PyTuple_New", std::ptrdiff_t{1}));
  call<void>("Py_IncRef", callback);
  call<int>("PyTuple_SetItem", arguments.get(), std::ptrdiff_t{0}, callback);
  Owned earlier(call<Object>("PyObject_CallObject", set.get(), arguments.get()));
  call<void>("PyErr_Clear");
  return earlier;
}

}  // namespace

// All are looked up at once by a thread of the program's, and read without a lock. The helper must not wait for the
// dynamic loader, whose holder may be waiting for it, and a forked child must find no lock taken.
void* find_function(Function function) {
  using Table = std::array<void*, function_names.size()>;
  static std::atomic<const Table*> known{nullptr};
  if (known == nullptr) {
    if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") == nullptr) return nullptr;
    auto* table = new Table;
    for (std::size_t i = 0; i < table->size(); ++i) (*table)[i] = dlsym(RTLD_DEFAULT, function_names[i]);
    known = table;
  }
  return (*known.load())[function.index];
}

Owned attribute(Object object, const char* name) {
  Owned value(object != nullptr ? call<Object>("PyObject_GetAttrString", object, name) : nullptr);
  if (!value) call<void>("PyErr_Clear");
  return value;
}

std::string text_of(Object value) {
  const auto* text = value != nullptr ? call<const char*>("PyUnicode_AsUTF8AndSize", value, nullptr) : nullptr;
  if (text == nullptr) call<void>("PyErr_Clear");
  return text != nullptr ? text : "";
}

std::string printed(Object value) { return text_of(Owned(call<Object>("PyObject_Str", value)).get()); }

void call_soon(void (*action)()) {
  int (*const pending)(void*) = [](void* function) {
    log_failure(reinterpret_cast<void (*)()>(function));
    return 0;
  };
  if (is_running()) call<int>("Py_AddPendingCall", pending, reinterpret_cast<void*>(action));
}

std::string run_script(const std::string& script) {
  constexpr int statements = 257;  // Py_file_input
  const Owned dynamo =
      exchange_dynamo_callback(call<Object>("PyDict_GetItemString", call<Object>("PyEval_GetBuiltins"), "None"));
  const ScopeExit restore([&dynamo] { exchange_dynamo_callback(dynamo.get()); });
  const Owned code(call<Object>("Py_CompileString", script.c_str(), "<warpgauge>", statements));
  const Owned globals(call<Object>("PyDict_New"));
  if (code && globals) {
    call<int>("PyDict_SetItemString", globals.get(), "__builtins__", call<Object>("PyEval_GetBuiltins"));
    if (Owned(call<Object>("PyEval_EvalCode", code.get(), globals.get(), globals.get())))
      return text_of(call<Object>("PyDict_GetItemString", globals.get(), "result"));
  }
  debug_log("our Python script has failed");
  call<void>("PyErr_Clear");
  return "";
}

}  // namespace warpgauge::python
