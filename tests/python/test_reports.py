"""The installed package, on recordings."""

import html
import importlib.metadata
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import warpgauge
from conftest import ROOT

ZOO = ROOT / "tests/recordings/zoo.wgcap"
DEMO = ROOT / "recordings/demo.wgcap"
COMMAND = Path(sys.executable).with_name("warpgauge")


def command(*words):
    return subprocess.run([COMMAND, *words], capture_output=True, text=True, check=True, cwd="/", env={}).stdout


def test_it_needs_no_library_beyond_the_systems_own():
    package = Path(warpgauge.__file__).parent
    assert ROOT / "python" not in package.parents
    for file in [package / "bin/warpgauge", *package.rglob("*.so")]:
        needed = subprocess.run(["readelf", "-d", file], capture_output=True, text=True, check=True).stdout
        others = set(re.findall(r"Shared library: \[(.*?)\.so", needed)) - {"libwarpgauge"}
        assert all(re.fullmatch(r"lib(c|m|dl|pthread)|ld-linux.*", name) for name in others), others
        assert set(re.findall(r"path: \[(.*)\]", needed)) <= {"$ORIGIN/lib"}


def test_its_tag_names_the_glibc_that_it_needs():
    assert "manylinux_2_28_" in importlib.metadata.distribution("warpgauge").read_text("WHEEL")
    package = Path(warpgauge.__file__).parent
    for file in [package / "bin/warpgauge", *package.rglob("*.so"), *package.glob("lib/warpgauge/warpgauge-*")]:
        versions = subprocess.run(["readelf", "-V", file], capture_output=True, text=True, check=True).stdout
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", versions))) <= 28, file


def test_a_report_is_the_commands():
    report = warpgauge.load(ZOO)
    assert report.to_dict() == json.loads(command("report", ZOO, "--format", "json"))
    assert str(report) == command("report", ZOO)
    assert report.render(page="summary") == command("report", ZOO, "--page", "summary")
    assert report.digest() == command("report", ZOO, "--format", "digest")
    assert html.escape(command("report", ZOO, "--format", "html")) in report._repr_html_()
    assert warpgauge.__version__ in command("--version")


def test_launches_and_the_frame():
    report = warpgauge.load(ZOO, kernels="transpose")
    slow, fast = report.launches
    assert (slow.warnings[0].rule, slow.warnings[0].line, fast.warnings) == ("shared-bank-conflicts", 36, [])
    assert sum(part.ns for part in slow.time_account) == pytest.approx(slow.metrics["duration"])
    frame = report.to_pandas()
    assert list(frame["name"]) == ["transpose<0>", "transpose<1>"]
    assert list(frame["headroom"]) == [slow.metrics["headroom"], fast.metrics["headroom"]]


def test_a_saved_report_opens_and_compares(tmp_path):
    path = tmp_path / "größer als.wgcap"
    warpgauge.load(DEMO).save(path)
    saved = warpgauge.load(path)
    assert saved.to_dict() == warpgauge.load(DEMO).to_dict()
    change = warpgauge.diff(saved, saved, pairs=["transpose_naive=transpose_padded"])
    assert "faster" in str(change) and "shared-bank-conflicts" in json.dumps(change.to_dict())
    with pytest.raises(warpgauge.MeasureError, match="no kernel in common"):
        warpgauge.diff(saved, warpgauge.load(ZOO))


def test_a_triage_opens_on_its_ranking():
    report = warpgauge.load(ROOT / "tests/recordings/programs/pipeline.wgcap")
    assert [row["name"] for row in report.ranking[1:3]] == ["rotate", "brighten"]
    assert "process_frame" in report.render(by="operator")


def test_bad_input_names_its_cause(tmp_path):
    for act, says in [
        (lambda: warpgauge.load(tmp_path / "absent.wgcap"), "absent.wgcap"),
        (lambda: warpgauge.load(__file__), "capture"),
        (lambda: warpgauge.load(ZOO).render("pdf"), "pdf"),
        (lambda: warpgauge.load(ZOO).save(tmp_path / "no" / "folder"), "folder"),
        (lambda: warpgauge.diff(ZOO, ZOO), "load"),
    ]:
        with pytest.raises(warpgauge.InputError, match=says):
            act()


def test_a_sweep_calls_noise_what_a_diff_does():
    def trial(name):
        report = warpgauge.load(ZOO.with_name("turns") / f"{name}.wgcap")
        return warpgauge.Trial(name, sum(launch.metrics["duration"] for launch in report.launches), report)

    rows = warpgauge.Sweep([trial("alone-100"), trial("alone-100"), trial("alone-125")]).rows()
    assert [row["why"] == "within the spread of the winner" for row in rows] == [False, True, False]
