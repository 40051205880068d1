#include "base/toolkit.hpp"
#include "capture/capture_file.hpp"
#include "cli/commands.hpp"
#include "collect/cupti/host/host.hpp"
#include "sass/cubin.hpp"
#include "sass/disassembly.hpp"
#include "view/text/code.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t max_cubin_bytes = std::size_t{1} << 30U;
constexpr std::size_t header_bytes = 64;

std::vector<EmbeddedFile> files_in(const Path& path, bool ptx, const std::string& arch) {
  const auto cuobjdump = find_toolkit_program("cuobjdump");
  if (!cuobjdump)
    throw MeasureError(
        "cuobjdump, which takes the cubins out of a program, was not found; it is part of the CUDA toolkit");
  auto files = extract_embedded(path, ptx, arch, *cuobjdump);
  Strings archs;
  for (const auto& file : files) {
    if (!contains(archs, file.arch)) archs.push_back(file.arch);
  }
  std::erase_if(files, [](const EmbeddedFile& file) { return file.bytes.empty(); });
  if (files.empty() && !ptx) {
    throw InputError(concat("'", path.string(), "' holds no machine code",
                            archs.empty() ? "; --ptx shows its PTX, if it has any"
                                          : concat(" for ", arch, ", only for ", join(archs, ", "))));
  }
  return files;
}

void add_cubin(Capture& capture, const std::string& cubin, const NameFilter& wanted, Strings& seen) {
  Strings names;
  for (const auto& entry : Cubin(cubin).functions) {
    // A closed library was linked in statically. All kernels of a cubin have the same owner, so skip the whole cubin.
    if (is_closed_kernel(std::nullopt, entry.first)) return;
    seen.push_back(KernelName(entry.first).function);
    if (wanted.matches(entry.first)) names.push_back(entry.first);
  }
  const auto nvdisasm = find_toolkit_program("nvdisasm");
  for (FunctionCode& function : disassemble(cubin, names, nvdisasm)) {
    if (!nvdisasm) add_lines_without_disassembler(cubin, function);
    capture.functions.push_back(std::move(function));
  }
}

// The entries of a PTX text whose names are wanted.
std::string select_ptx(const std::string& ptx, const NameFilter& wanted) {
  constexpr std::string_view marker = ".entry ";
  std::string text;
  bool inside = false;
  for (const auto& line : lines_of(ptx)) {
    if (const std::size_t at = line.find(marker); at != std::string::npos) {
      const std::string name = line.substr(at + marker.size(), line.find('(') - at - marker.size());
      inside = wanted.matches(name) && !is_closed_kernel(std::nullopt, name);
    }
    if (inside) text += printable(replace_all(line, "\t", "    ")) + "\n";
    inside = inside && line != "}";
  }
  return text;
}

}  // namespace

ExitCode run_sass(const Strings& arguments) {
  OptionParser parser = command_parser("sass [OPTIONS] (CAPTURE | CUBIN | PROGRAM)",
                                       "Shows machine code with its source lines and control fields. It needs no GPU.");
  SelectionOptions selection;
  OutputOptions output;
  std::string arch;
  bool ptx = false;
  bool cfg = false;
  parser.text("--arch", "sm_NN", arch, "Only the code for this architecture");
  parser.flag("--ptx", ptx, "Show the PTX instead");
  parser.flag("--cfg", cfg, "Give the control-flow graph, in Graphviz's DOT");
  parser.text("--log-file", "FILE", output.log_file, "Write to this file");
  selection.add_names(parser);
  auto [paths, rest] = parser.parse(arguments);
  append(paths, rest);
  if (paths.size() != 1) throw InputError("sass takes one capture, cubin or program");
  if (ptx && cfg) throw InputError("--cfg draws machine code, and cannot be combined with --ptx");
  output.check(parser, files_of(paths));
  if (!arch.empty())
    arch = "sm_" + replace_all(replace_all(replace_all(lower(arch), "sm_", ""), "compute_", ""), ".", "");
  const Path path = paths[0];
  const NameFilter wanted(selection.selection());
  if (std::error_code ignored;
      is_closed_library(path.filename()) || is_closed_library(canonical(path, ignored).filename()))
    throw InputError(
        concat("'", path.string(), "' is a closed library of NVIDIA's, whose licence forbids disassembling it"));

  Capture capture;
  Strings seen;
  if (is_capture_file(path) || read_file_start(path, header_bytes).empty() || path.extension() == ".wgcap") {
    capture = load_capture(path);
    for (const auto& function : capture.functions) seen.push_back(KernelName(function.name).function);
    std::erase_if(capture.functions,
                  [&wanted](const FunctionCode& function) { return !wanted.matches(function.name); });
    capture.launches.clear();
  } else {
    const bool is_cubin = Cubin::is_cubin(read_file_start(path, header_bytes));
    std::string text;
    for (const auto& file : ptx && !is_cubin ? files_in(path, true, arch) : std::vector<EmbeddedFile>()) {
      if (const std::string entries = select_ptx(file.bytes, wanted); !entries.empty())
        text += concat("// ", printable(file.name), '\n', entries, '\n');
    }
    if (!text.empty()) {
      write_output(output, text);
      return ExitCode::done;
    }
    if (is_cubin) add_cubin(capture, read_file(path, max_cubin_bytes), wanted, seen);
    for (const auto& file : is_cubin ? std::vector<EmbeddedFile>() : files_in(path, false, arch))
      add_cubin(capture, file.bytes, wanted, seen);
    capture.sources = read_sources(capture.functions, false);
  }
  if (capture.functions.empty()) {
    throw MeasureError(seen.empty()
                           ? concat("'", path.string(), "' holds no code")
                           : concat("No kernel matched. Kernels seen: ", join(seen, ", ").substr(0, 2000), "."));
  }
  if (const std::string only = capture.functions.front().arch; !arch.empty()) {
    std::erase_if(capture.functions, [&arch](const FunctionCode& function) {
      return function.arch != arch && function.arch + "a" != arch;
    });
    if (capture.functions.empty())
      throw InputError(concat("'", path.string(), "' holds no machine code for ", arch, ", only for ", only));
  }

  const auto& first = capture.functions.front().instructions;
  const bool has_text = !first.empty() && !first.front().text.empty();
  if (!has_text)
    say("nvdisasm (part of the CUDA toolkit) was not found, so there are control fields, lines and counts but no SASS "
        "text");
  if (cfg && !has_text) return ExitCode::unmeasured;
  if (cfg) {
    write_output(output, render_control_flow(capture.functions));
    return ExitCode::done;
  }
  const Catalog catalog = Catalog::load();
  Terminal terminal(style_of(output));
  for (const FunctionCode& function : capture.functions) {
    const SourceProfile unmeasured(std::make_shared<Listing>(catalog, capture, std::vector{&function}));
    print_function(terminal, catalog, unmeasured, {"cuda", ptx ? "ptx" : "sass"});
  }
  write_output(output, terminal.take());
  return ExitCode::done;
}

}  // namespace warpgauge
