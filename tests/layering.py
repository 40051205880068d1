#!/usr/bin/env python3
"""Checks that each folder of analyzer/ includes only what it may."""

import collections
import re
import sys
from pathlib import Path

# Besides base/. What a listed folder may include is allowed too.
USES = {
    "base": [],
    "capture": [],
    "protocol": ["capsule"],
    "capsule": ["capture"],
    "definitions/formula": [],
    "definitions": ["definitions/formula"],
    "sass": ["capture"],
    "collect": ["protocol"],
    "collect/selection": ["collect"],
    "collect/snapshot": ["collect"],
    "collect/probes": ["collect/snapshot"],
    "collect/replay": ["collect/probes"],
    "collect/origins": ["capture"],
    "collect/cupti/api": ["collect/replay", "collect/selection"],
    "collect/cupti/tracking": ["collect/cupti/api", "sass"],
    "collect/cupti/device": ["collect/cupti/tracking"],
    "collect/cupti/graphs": ["collect/cupti/device"],
    "collect/cupti/counters": ["collect/cupti/device"],
    "collect/cupti/tracing": ["collect/cupti/counters"],
    "collect/cupti/collector": ["collect/cupti/tracing", "collect/cupti/graphs", "collect/origins"],
    "collect/cupti/host": ["collect/cupti/counters"],
    "collect/inject": ["collect/cupti/collector"],
    "analysis/metrics": ["definitions", "protocol"],
    "analysis/source": ["analysis/metrics", "sass"],
    "analysis/program": ["analysis/metrics"],
    "analysis/kernel": ["analysis/source", "analysis/program"],
    "analysis/experiments": ["analysis/kernel"],
    "analysis/compare": ["analysis/kernel"],
    "run/launcher": ["protocol", "sass"],
    "runner": ["collect/cupti/collector", "runner/addresses"],
    "runner/addresses": ["runner"],
    "run/capsules": ["run"],
    "run/overhead": ["analysis/program"],
    "run": ["run/launcher", "run/overhead", "analysis/experiments", "collect/cupti/host"],
    "view": ["analysis/compare"],
    "view/program": ["view"],
    "view/text": ["view/program"],
    "view/json": ["view/program"],
    "view/html": ["view/json"],
    "gate": ["analysis/compare"],
    "gate/formats": ["gate", "view/text", "view/html"],
    "teaching": ["analysis/kernel"],
    "teaching/formats": ["teaching", "view/text", "view/html"],
    "teaching/answers": ["teaching/formats"],
    "service": ["gate/formats", "teaching/answers", "run/capsules"],
    "service/block": ["service", "collect/cupti/collector"],
    "options": ["service"],
    "cli": ["options"],
    "api": ["options", "service/block"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')
NVIDIA_HEADER = re.compile(r"cuda|cupti[._]|nvtx|nvToolsExt|nvml|nvperf|nvrtc|generated_")
MOST_FILES = 32
NOT_IN_THE_PROGRAM = ("fmt/", "yaml-cpp/")


def allowed(layer):
    found, waiting = {"base"}, [layer]
    while waiting:
        if (folder := waiting.pop()) not in found:
            found.add(folder)
            waiting += USES[folder]
    return found


def objection(layer, header, quoted):
    folder = header.rpartition("/")[0]
    if ".." in header.split("/"):
        return "name headers from analyzer/, without '..'"
    if folder in USES:
        return None if folder in allowed(layer) else f"{layer}/ may not use {folder}/"
    if NVIDIA_HEADER.match(header) and not layer.startswith("collect/cupti/"):
        return "NVIDIA's headers belong in collect/cupti/"
    if header.startswith(NOT_IN_THE_PROGRAM) and layer in allowed("collect/inject"):
        return f"{layer}/ is loaded into the profiled program, which may have its own {folder}"
    return "name a project header with its folder, and any other in <>" if quoted else None


def problems(root):
    sources = sorted(path for path in root.rglob("*") if path.suffix in (".cpp", ".hpp", ".cu", ".cuh"))
    if not sources:
        yield f"{root}: no sources"
    for folder, count in collections.Counter(path.parent for path in sources).items():
        if count > MOST_FILES:
            yield f"{folder}: {count} files are more than {MOST_FILES}; split the folder by job"
    for path in sources:
        layer = str(path.relative_to(root).parent)
        if layer not in USES:
            yield f"{path}: not in a known layer"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            include = INCLUDE.match(line)
            if include and (why := objection(layer, include[2], include[1] == '"')):
                yield f"{path}:{number}: {include[2]}: {why}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(__file__).resolve().parent.parent / "analyzer")) or 0)
