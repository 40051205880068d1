"""The pytest plug-in, in a project of its own on the stand-in."""

import pytest

TESTS = """
import pytest
from stand_in_gpu import launch

launch()  # a kernel that loads 0 has no instruction counts there

@pytest.mark.warpgauge
def test_within_budget():
    launch(threads=1)

@pytest.mark.warpgauge("increment")
def test_over_budget():
    launch(threads=64)

def test_unmarked():
    launch(threads=128)

def test_without_kernels():
    pass

@pytest.mark.warpgauge(enabled=False)
def test_own_assertion(warpgauge_report):
    launch(threads=256)
    assert warpgauge_report.launches[0].block == (256, 1, 1)
"""
CONFIG = """schema: 1
fail_on: never
budgets:
  - {kernel: increment, metric: launch__block_size, max: 32}
"""


@pytest.fixture
def run(on_stand_in, tmp_path):
    (tmp_path / "test_kernels.py").write_text(TESTS)
    (tmp_path / "warpgauge.yaml").write_text(CONFIG)
    return lambda *options, **more: on_stand_in("-m", "pytest", "-q", "-p", "no:cacheprovider", *options, **more).stdout


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_marked_test_fails_as_check_would(run, workers):
    shown = run("-n", workers)
    assert "1 failed, 4 passed" in shown and "test_over_budget" in shown
    assert "launch__block_size" in shown and "budget" in shown


def test_the_option_gates_every_test(run):
    shown = run("--warpgauge")
    assert "2 failed, 3 passed" in shown and "test_unmarked" in shown


def test_the_baseline_is_written_from_all_workers(run, tmp_path):
    (tmp_path / "warpgauge.yaml").write_text("schema: 1\nbaseline: baseline.yaml\n")
    assert "does not exist" in run()
    assert "5 passed" in run("-n", "2", "--warpgauge-update-baseline")
    baseline = (tmp_path / "baseline.yaml").read_text()
    assert "(1,1,1)x(1,1,1)" in baseline and "(1,1,1)x(64,1,1)" in baseline
    assert "5 passed" in run()


def test_without_a_gpu_a_marker_skips_and_the_option_fails(run, tmp_path):
    (tmp_path / "test_kernels.py").write_text("import pytest\n@pytest.mark.warpgauge\ndef test_it(): pass\n")
    without = {"LD_LIBRARY_PATH": "", "CUDA_VISIBLE_DEVICES": ""}
    assert "1 skipped" in run("-rs", **without)
    shown = run("--warpgauge", **without)
    assert "1 failed" in shown and "no-gpu" in shown


FIXTURES = """
import pytest, warpgauge
from stand_in_gpu import launch

launch()

@pytest.fixture
def result():
    launch(threads=64)

@pytest.fixture(scope="module")
def shared():
    launch(threads=64)

@pytest.fixture
def tidy():
    yield
    launch(threads=64)

@pytest.fixture
def own_block():
    with warpgauge.profile(metrics="duration") as report:
        launch(threads=64)
    return report

def test_fixture(result): pass
def test_shared_fixture(shared): pass
def test_teardown(tidy): pass
def test_own_block(own_block, tmp_path): assert len(own_block.launches) == 1
"""
SIZES = """
import os, pytest
from stand_in_gpu import add

@pytest.mark.warpgauge
@pytest.mark.parametrize("amount", [100, 400, 1600])
def test_sizes(amount):
    add(amount * 2 if os.environ.get("SLOWER") == str(amount) else amount)
"""


def test_the_kernels_of_fixtures_are_gated(run, tmp_path):
    (tmp_path / "test_kernels.py").write_text(FIXTURES)
    shown = run("--warpgauge")
    assert "2 failed, 2 passed, 1 error" in shown
    for line in ("FAILED test_kernels.py::test_fixture", "::test_shared_fixture", "ERROR test_kernels.py::test_tear"):
        assert line in shown


def test_each_test_has_its_own_entry(run, tmp_path):
    (tmp_path / "test_kernels.py").write_text(SIZES)
    (tmp_path / "warpgauge.yaml").write_text("schema: 1\nfail_on: never\nbaseline: baseline.yaml\n")
    run("--warpgauge-update-baseline")
    assert "3 passed" in run()
    run("--warpgauge-update-baseline", "-k", "400")
    assert (tmp_path / "baseline.yaml").read_text().count("in test test_kernels.py::test_sizes[") == 3
    shown = run(SLOWER="100")
    assert "1 failed, 2 passed" in shown and "FAILED test_kernels.py::test_sizes[100]" in shown


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_misspelt_budget_fails_a_whole_run(on_stand_in, tmp_path, workers):
    def ran(*words):
        return on_stand_in("-m", "pytest", "-q", "-p", "no:cacheprovider", "-n", workers, *words)

    (tmp_path / "test_kernels.py").write_text(SIZES)
    (tmp_path / "warpgauge.yaml").write_text(CONFIG.replace("increment", "add"))
    assert ran().returncode == 0
    (tmp_path / "warpgauge.yaml").write_text(CONFIG.replace("increment", "adz"))
    for whole in (ran(), ran("test_kernels.py")):
        assert (whole.returncode, "error: " in whole.stdout, "'adz' matches no" in whole.stdout) == (1, True, True)
    (tmp_path / "test_other.py").write_text("def test_it(): pass\n")
    for part in (ran("-k", "400"), ran("test_kernels.py")):
        assert (part.returncode, "Not every test ran" in part.stdout) == (0, True)


def test_the_warnings_of_a_check_that_passes_are_shown(run, tmp_path):
    (tmp_path / "test_kernels.py").write_text(SIZES)
    (tmp_path / "warpgauge.yaml").write_text("schema: 1\nfail_on: never\ntolerance: {time: 5%}\n")
    shown = run("-n", "2")
    assert "3 passed" in shown and "test_sizes[400]: warning: 'tolerance' has no effect" in shown


def test_only_the_capture_of_a_failure_is_kept_and_only_for_its_owner(run, tmp_path):
    run()
    (capture,) = tmp_path.glob("**/*.wgcap")
    assert (capture.stat().st_mode & 0o077, capture.parent.stat().st_mode & 0o077) == (0, 0)


def test_an_old_pluggy_breaks_only_the_tests_that_ask_for_the_gate(on_stand_in, tmp_path):
    (tmp_path / "old.py").write_text(
        "import pluggy, sys\npluggy.__version__ = '1.0.0'\nimport pytest\nsys.exit(pytest.main(['-q']))\n"
    )
    (tmp_path / "test_kernels.py").write_text(
        "import pytest\ndef test_a(): pass\n@pytest.mark.warpgauge\ndef test_b(): pass\n"
    )
    shown = on_stand_in("old.py").stdout
    assert "1 passed, 1 error" in shown and "needs pytest 7 and pluggy 1.2" in shown


def test_judging_starts_no_process(run, tmp_path):
    (tmp_path / "conftest.py").write_text("import subprocess\nsubprocess.Popen = None\n")
    output = run("-n", "0")
    assert "1 failed, 4 passed" in output
    assert "[budget]" in output
