// warpgauge.hpp for Python. The package around it gives the names and types that users see.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <warpgauge.hpp>

namespace nb = nanobind;
using warpgauge::Options;
using warpgauge::Report;

namespace {

// A message can quote a file name, which can be any bytes.
nb::object text_of(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const warpgauge::Failure& failure) {
    const nb::object error = nb::module_::import_("warpgauge._errors")
                                 .attr("error_for")(failure.code, text_of(failure.detail), text_of(failure.remedy));
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
}

}  // namespace

// Measuring waits for other threads' CUDA calls, which may be waiting for the GIL.
NB_MODULE(_core, module) {
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::register_exception_translator(raise_in_python);
  nb::set_leak_warnings(false);
  nb::class_<Report>(module, "Report")
      .def_static("load", &Report::load, without_gil)
      .def("render", &Report::render, without_gil)
      .def("diff_to", &Report::diff_to, without_gil)
      .def("takes_longer_than", &Report::takes_longer_than, without_gil)
      .def("save", &Report::save, without_gil);
  module.def("attach", &warpgauge::attach, without_gil);
  module.def(
      "begin",
      [](const Options& options) {
        warpgauge::detail::checked(warpgauge_begin(warpgauge::detail::words(options).data()));
      },
      without_gil);
  module.def(
      "end", [] { return Report(warpgauge_end()); }, without_gil);
  module.def("check", [](const std::string& format, const Options& options) {
    warpgauge::Verdict verdict;
    {
      const nb::gil_scoped_release released;
      verdict = warpgauge::check(format, options);
    }
    return nb::make_tuple(verdict.exit_code, text_of(verdict.report), text_of(verdict.notices));
  });
  module.def("last_warnings", [] { return text_of(warpgauge_last_warnings()); });
  module.def("search_in",
             [](const Options& folders) { warpgauge_search_in(warpgauge::detail::words(folders).data()); });
  module.attr("version") = warpgauge_version();
}
