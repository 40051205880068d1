#include "collect/origins/torch_compile.hpp"

#include "base/overhead.hpp"
#include "collect/origins/python_api.hpp"

namespace warpgauge::python {
namespace {

// A comment above each launch in a generated file names nodes of Dynamo's graph, and only that graph knows their lines.
// It is read on its way to Inductor, and nothing of the compilation changes. The table's keys are "FILE:LINE", and a
// value has a row for each operator. Where two functions share their generated code, it is empty.
constexpr const char* note_compiled_lines = R"script(
import contextlib
import functools
import os
import re
import sys
VIEWS = {"view", "reshape", "permute", "transpose", "t", "getitem", "flatten", "unflatten", "squeeze", "unsqueeze",
         "expand", "split", "chunk", "unbind", "detach"}
def row_of(node):
    frames = re.findall(r'File "(.+)", line (\d+), in (.+)', node.meta.get("stack_trace") or "")
    frames = [frame for frame in frames if not frame[0].startswith(os.path.dirname(torch.__file__) + os.sep)]
    own = [frame for frame in frames if "-packages/" not in frame[0] or frame[2] == "forward"] or frames
    operator = getattr(node.target, "__name__", str(node.target))
    if not own or operator in VIEWS or not node.op.startswith("call"):
        return None
    paths = [path for path, _ in (node.meta.get("nn_module_stack") or {}).values()] or [""]
    names = [name for name in re.findall(r"\w+", paths[-1]) if name not in ("getattr", "_modules", "_orig_mod")]
    return "\t".join((operator, *own[-1], "".join(names[1:2]), ".".join(names[2:])))
def loaded_files():
    cache = getattr(sys.modules.get("torch._inductor.codecache"), "PyCodeCache", None)
    return [module.__file__ for module in getattr(cache, "modules", ())]
def note_file(path, rows):
    nodes = []
    with open(path, encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            if comment := re.match(r"\s+# .*Source Nodes: \[(.*?)\]", line):
                nodes = comment[1].split(", ")
            elif re.search(r"\.run\(|extern_kernels\.|torch\.ops\.", line) and not line.lstrip().startswith("#"):
                text = "\n".join(dict.fromkeys(rows[node] for node in nodes if rows.get(node)))
                if table.setdefault(f"{path}:{number}", text) != text:
                    table[f"{path}:{number}"] = ""
                nodes = []
def noting(original):
    @functools.wraps(original)
    def call(self, graph, *arguments, **named):
        rows, before = {}, 0
        with contextlib.suppress(Exception):
            rows, before = {node.name: row_of(node) for node in graph.graph.nodes}, len(loaded_files())
        compiled = original(self, graph, *arguments, **named)
        with contextlib.suppress(Exception):
            for path in loaded_files()[before:] if rows else ():
                note_file(path, rows)
        return compiled
    return call
torch = sys.modules.get("torch")
if hasattr(torch, "_TorchCompileInductorWrapper") and not hasattr(sys, "_warpgauge_compiled"):
    table = sys._warpgauge_compiled = {}
    torch._TorchCompileInductorWrapper.__call__ = noting(torch._TorchCompileInductorWrapper.__call__)
)script";

// `path` leads from the compiled function's variable `root` to the module.
void enter_module(Origin& origin, const std::string& root, const std::string& path) {
  if (path.empty()) return;
  if (origin.module.empty()) {
    origin.model = root;
    origin.module = path;
  } else if (root == "self" || root == "fn") {  // PyTorch's own modules are compiled through a function, as its `fn`
    origin.module = origin.module == concat('(', origin.model, ')') ? path : concat(origin.module, '.', path);
  }
}

}  // namespace

void watch_compiler() {
  call_soon([] {
    const overhead::Scope holds_program_up;
    run_script(note_compiled_lines);
  });
}

void place_compiled_launch(Origin& origin, const std::string& file, std::uint32_t line) {
  const auto table = call<Object>("PySys_GetObject", "_warpgauge_compiled");
  if (table == nullptr) return;
  Strings last;
  for (const std::string& row :
       lines_of(text_of(call<Object>("PyDict_GetItemString", table, concat(file, ':', line).c_str())))) {
    last = split(row, '\t');
    last.resize(6);
    origin.fused.push_back({last[0], last[1], static_cast<std::uint32_t>(parse_number(last[2]).value_or(0))});
  }
  if (last.empty()) return;
  origin.file = origin.fused.back().file;
  origin.line = origin.fused.back().line;
  origin.function = last[3];
  enter_module(origin, last[4], last[5]);
}

}  // namespace warpgauge::python
