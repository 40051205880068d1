#pragma once

// The interpreter that the program runs in, if it does, through Python's stable interface.

#include <array>
#include <memory>
#include <string>

namespace warpgauge::python {

using Object = void*;

inline constexpr std::array function_names{"PyDict_GetItemString",
                                           "PyDict_New",
                                           "PyDict_Next",
                                           "PyDict_SetItemString",
                                           "PyErr_Clear",
                                           "PyErr_Fetch",
                                           "PyErr_Restore",
                                           "PyEval_EvalCode",
                                           "PyEval_GetBuiltins",
                                           "PyFrame_GetBack",
                                           "PyFrame_GetCode",
                                           "PyFrame_GetLineNumber",
                                           "PyFrame_GetVarString",
                                           "PyGILState_Ensure",
                                           "PyGILState_GetThisThreadState",
                                           "PyGILState_Release",
                                           "PyMapping_GetItemString",
                                           "PyObject_CallObject",
                                           "PyObject_GetAttrString",
                                           "PyObject_GetItem",
                                           "PyObject_Str",
                                           "PySequence_GetItem",
                                           "PySequence_List",
                                           "PySys_GetObject",
                                           "PyThreadState_GetFrame",
                                           "PyThreadState_GetUnchecked",
                                           "PyTuple_New",
                                           "PyTuple_SetItem",
                                           "PyUnicode_AsUTF8AndSize",
                                           "PyWeakref_NewRef",
                                           "Py_AddPendingCall",
                                           "Py_CompileString",
                                           "Py_DecRef",
                                           "Py_IncRef",
                                           "Py_IsInitialized",
                                           "_PyThreadState_UncheckedGet"};

// A name that is not among those does not compile.
struct Function {
  consteval Function(const char* name) {  // NOLINT(google-explicit-constructor)
    while (std::string_view(function_names.at(index)) != name) ++index;
  }
  std::size_t index = 0;
};

// Null if the program has no such function.
void* find_function(Function function);

// Gives 0 if the program has no such function.
template <class Result, class... Arguments>
Result call(Function function, Arguments... arguments) {
  void* const address = find_function(function);
  return address != nullptr ? reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...) : Result();
}

struct Release {
  void operator()(Object object) const { call<void>("Py_DecRef", object); }
};
using Owned = std::unique_ptr<void, Release>;

// False again once Python has begun to shut down, when a thread that asks for the GIL would be ended.
inline bool is_running() { return call<int>("Py_IsInitialized") != 0; }
// The main thread calls it before its next statement, with the GIL held.
void call_soon(void (*action)());

// The rest need the GIL.

// Null if `object` is null or has no such attribute.
Owned attribute(Object object, const char* name);
// Empty unless `value` is a string.
std::string text_of(Object value);
std::string printed(Object value);
// Returns the text that the script leaves in its variable `result`, if any. An exception is dropped.
std::string run_script(const std::string& script);

}  // namespace warpgauge::python
