"""The line and the nn.Module that a launch came from. On the stand-in."""

import csv
import re
import shutil
import sys
from pathlib import Path

import harness
from stand_in_case import PROGRAMS, PythonTest, StandInTest

# PyTorch's modules, as far as the collector reads them, and a package of models.
PACKAGES = '''
def install(path, source):
    exec(compile(source.lstrip(), "/site-packages/" + path, "exec"), globals())
kernel = load()
install("torch/nn/modules/module.py", """
class Module:
    def __init__(self, **children): self._modules = children
    def __call__(self, *arguments): return self._call_impl(*arguments)
    def _call_impl(self, *arguments): return self.forward(*arguments)
class Linear(Module):
    def forward(self): driver.cuLaunchKernel(kernel, *rest)
class OptimizedModule(Module):
    def forward(self): self._modules["_orig_mod"]()
""")
install("torchmodels/net.py", """
def helper(): driver.cuLaunchKernel(kernel, *rest)
class Layer(Module):
    def forward(self, shared):
        self._modules["up"]()
        helper()
        shared()
class Net(Module):
    def forward(self):
        for layer in self._modules["layers"]._modules.values(): layer(self._modules["rotary"])
        helper()
        Linear()()
""")
layers = Module(**{str(index): Layer(bias=None, up=Linear()) for index in range(2)})
net = Net(layers=layers, rotary=Linear())
layers._modules["0"]._modules["owner"] = net
'''
PLACES = {
    "layers.0.up": (1, 4),
    "layers.1.up": (1, 4),
    "layers.0": (1, 5),
    "layers.1": (1, 5),
    "rotary": (2, 6),
    "(Net)": (1, 10),
    "(Linear)": (1, 11),
}
CRITIC = """
class Critic(Module):
    def forward(self): self._modules["rotary"]()
Critic(rotary=Linear())()
"""


class Modules(PythonTest):
    def rows(self, calls, *options):
        report = self.python(PACKAGES + calls, "triage", "--by", "module", *options).report
        return {row["name"]: row for row in report["ranking"] if row["kind"] == "module"}

    def test_an_installed_model_has_its_paths_and_its_own_lines(self):
        for calls in ("net()", "OptimizedModule(_orig_mod=net)()"):
            rows = self.rows(calls)
            self.assertEqual({name: (row["calls"], row["origin"]["line"]) for name, row in rows.items()}, PLACES)
            self.assertEqual(
                {tuple(row["origin"][key] for key in ("model", "file", "function")) for row in rows.values()},
                {("Net", "/site-packages/torchmodels/net.py", "forward")},
            )

    def test_two_models_stay_apart_and_a_launch_outside_them_has_no_module(self):
        rows = self.rows(CRITIC + "net(); launch(kernel)", "--no-rerun")
        calls = {name: rows[name]["calls"] for name in ("Net.rotary", "Critic.rotary", "(Net)", "(no module)")}
        self.assertEqual(calls, {"Net.rotary": 2, "Critic.rotary": 1, "(Net)": 1, "(no module)": 1})
        self.assertEqual(rows["Critic.rotary"]["origin"]["file"], str(self.folder / "main.py"))
        self.assertIsNone(rows["(no module)"]["origin"]["module"])

    def test_two_models_of_one_class_stay_apart_unless_the_first_is_gone(self):
        calls = "teacher, student = (Critic(rotary=Linear()) for _ in range(2)); teacher(); student(); student()"
        rows = self.rows(CRITIC + calls)
        self.assertEqual({name: row["calls"] for name, row in rows.items()}, {"Critic.rotary": 2, "Critic#2.rotary": 2})

    def test_a_model_keeps_its_name_when_an_earlier_one_is_freed(self):
        calls = "a, b = Critic(rotary=Linear()), Critic(rotary=Linear()); a(); b(); del a; b(); b()"
        rows = self.rows(CRITIC + calls)
        self.assertEqual({name: row["calls"] for name, row in rows.items()}, {"Critic.rotary": 2, "Critic#2.rotary": 3})

    def test_a_method_that_is_called_directly_belongs_to_its_model(self):
        self.interpreter = harness.ROOT / "build/python/bin/python" if sys.version_info < (3, 12) else sys.executable
        if not Path(self.interpreter).exists():
            self.skipTest("it needs Python 3.12, which scripts/setup --python-tests installs")
        self.assertEqual(
            {name: row["calls"] for name, row in self.rows("net.forward()").items()},
            {name: calls for name, (calls, _) in PLACES.items()},
        )

    def test_a_saved_capture_shows_the_line_that_takes_most_time_in_all_its_layers(self):
        capture = self.folder / "run.wgcap"
        calls = """
class Stack(Module):
    def forward(self):
        for _ in range(2): driver.cuLaunchKernel(kernel, *rest)
        for layer in self._modules.values(): layer()  # three launches
Stack(a=Linear(), b=Linear(), c=Linear())()
"""
        self.rows(calls, "-o", capture)
        (row,) = (row for row in harness.warpgauge_json("triage", capture).report["ranking"] if row["kind"] == "kernel")
        source = (self.folder / "main.py").read_text().splitlines()
        self.assertIn("three launches", source[row["origin"]["line"] - 1])
        self.assertEqual(row["calls"], 5)
        self.assertIn("forward in module a and elsewhere", self.output("triage", capture))
        # Only the modules' rows: on a busy machine there is also one for a gap, which does name its module.
        origins = re.findall(r"near its floor\n +main.py:\d+ (.*)", self.output("triage", capture, "--by", "module"))
        self.assertEqual(origins, ["forward"] * 4)
        table = csv.DictReader(self.output("triage", capture, "--csv").splitlines())
        self.assertEqual([line["Module"] for line in table if line["Kind"] == "kernel"], ["a"])


class NativeCallers(StandInTest):
    def test_only_nvidias_libraries_are_passed_over(self):
        def caller(name):
            library = shutil.copy(PROGRAMS / "liblibrary.so", self.folder / name)
            ranking = self.profile(f"calls-library {library}", "triage", "--no-rerun", "-k", "increment").report[
                "ranking"
            ]
            (row,) = (row for row in ranking if row["name"] == "increment")
            return row["origin"]["function"]

        for name in ("libcuda_helpers.so", "libcurves.so.2", "libnvme_reader.so", "libmy_warpgauge_demo.so"):
            self.assertIn(caller(name), ("launch", "launch_from_library"), name)
        for name in ("libcublas.so.13", "libnccl-0a1b2c3d.so.2"):
            self.assertIn(caller(name), ("calls_library", "main"), name)  # it may be inlined


COMPILER = r'''
import types
from types import SimpleNamespace as Fields
names = ("torch", "torch._inductor.codecache")
torch, codecache = (sys.modules.setdefault(name, types.ModuleType(name)) for name in names)
torch.__file__, codecache.PyCodeCache = "/site-packages/torch/__init__.py", Fields(modules=[])
GENERATED = """
def call():
    # Topologically Sorted Source Nodes: [x, view, norm], Original ATen: [aten.add, aten.view, aten.native_layer_norm]
    stream = 0
    triton_poi_fused_0.run()
"""
class Wrapper:
    def __call__(self, graph, inputs):
        path = os.path.join(os.path.dirname(sys.argv[0]), "torchinductor_me", "generated.py")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        open(path, "w").write(GENERATED)
        codecache.PyCodeCache.modules.append(Fields(__file__=path))
        names = {"triton_poi_fused_0": Fields(run=functools.partial(driver.cuLaunchKernel, kernel, *rest))}
        exec(compile(GENERATED, path, "exec"), names)
        return names["call"]
torch._TorchCompileInductorWrapper = Wrapper
def graph_from(line):
    def node(name, target, line, path):
        trace = f'  File "/my/net.py", line 3, in forward\n  File "/my/block.py", line {line}, in forward\n'
        meta = {"stack_trace": trace + '  File "/site-packages/torch/nn/a.py", line 9, in forward\n'}
        return Fields(name=name, op="call_function", target=target, meta=meta | {"nn_module_stack": {1: (path, None)}})
    nodes = [("x", "add", line, "L['self'].blocks[0]"), ("view", "view", 1, "")]
    nodes.append(("norm", "layer_norm", line + 1, "L['self'].blocks[1].before"))
    return Fields(graph=Fields(nodes=[node(*fields) for fields in nodes]))
'''


class Compiled(PythonTest):
    def origin(self, lines):
        calls = f"""
class Compiled(Module):
    def forward(self): functions[-1]()  # calls the compiled code
functions = [Wrapper()(graph_from(line), []) for line in {lines}]
Compiled()()
"""
        ran = self.python(PACKAGES + calls, "triage", before="import functools, os, sys" + COMPILER)
        (row,) = (row for row in ran.report["ranking"] if row["kind"] == "kernel")
        return row["origin"]

    def test_a_launch_has_the_operators_behind_it_and_the_place_of_the_last(self):
        origin = self.origin([20])
        self.assertEqual(
            [(part["operator"], part["file"], part["line"]) for part in origin["fused"]],
            [("add", "/my/block.py", 20), ("layer_norm", "/my/block.py", 21)],
        )
        self.assertEqual((origin["file"], origin["line"], origin["module"]), ("/my/block.py", 21, "blocks.1.before"))

    def test_our_own_scripts_are_hidden_from_dynamo(self):
        dynamo = """
callbacks = ["compiles"]
def set_eval_frame(callback):
    callbacks.append(callback)
    return callbacks[-2]
torch._C = Fields(_dynamo=Fields(eval_frame=Fields(set_eval_frame=set_eval_frame)))
"""
        source = "launch(load()); print(*callbacks[:3], callbacks[-1])"
        ran = self.python(source, "triage", before="import functools, os, sys" + COMPILER + dynamo)
        self.assertEqual(ran.stdout, "compiles None compiles compiles\n")

    def test_code_that_two_functions_share_has_the_line_of_its_call(self):
        origin = self.origin([20, 50])
        self.assertEqual(origin["fused"], [])
        self.assertIn("calls the compiled code", Path(origin["file"]).read_text().splitlines()[origin["line"] - 1])
