"""`blocks.py COUNT` times blocks around one kernel of 50 us, the last COUNT of them in a row, and prints JSON."""

import json
import statistics
import sys
import time
from pathlib import Path

import cupy
import warpgauge

x = cupy.zeros(1 << 24, "f")
added = 0


def block(**options):
    global added
    start = time.perf_counter()
    with warpgauge.profile(**options) as report:
        cupy.add(x, 1, out=x)
    added += 1
    assert report.launches[0].status == "measured"
    return time.perf_counter() - start


def launch_time():
    start = time.perf_counter()
    for _ in range(20000):
        cupy.multiply(x[:1], 1, out=x[:1])
    return (time.perf_counter() - start) / 20000


def megabytes():
    free, total = cupy.cuda.runtime.memGetInfo()
    return int(Path("/proc/self/statm").read_text().split()[1]) / 256, (total - free) / 2**20


launch_before = min(launch_time() for _ in range(3))
result = {"first": block()}
for name, options in {"default": {}, "basic": {"set": "basic"}, "headroom": {"metrics": "headroom"}}.items():
    result[name] = statistics.median(block(**options) for _ in range(5))
result["between"] = min(launch_time() for _ in range(3)) - launch_before
count = int(sys.argv[1])
tenth = count // 10
early = [block(metrics="duration") for _ in range(tenth)]
before = megabytes()
late = [block(metrics="duration") for _ in range(count - tenth)][-tenth:]
result |= {"early": statistics.median(early), "late": statistics.median(late)}
result["host_growth"], result["device_growth"] = (now - then for now, then in zip(megabytes(), before, strict=True))
assert float(x.min()) == float(x.max()) == added
print(json.dumps(result))
