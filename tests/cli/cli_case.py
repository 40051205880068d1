"""What the command line's tests share. They need no GPU: their data are recordings of real runs."""

import ctypes
import ctypes.util
import json
import os
import re
import unittest

import harness

RECORDINGS = harness.ROOT / "tests" / "recordings"
ZOO = RECORDINGS / "zoo.wgcap"
BASELINE = RECORDINGS / "zoo-baseline-v1.yaml"
FAKE_PROGRAM = harness.BUILD / "tests" / "cli" / "fake_program"
FAKE_DRIVER = {"LD_LIBRARY_PATH": str(harness.BUILD / "tests" / "stand_in" / "driver")}
HEADER_SIZE = 20  # of a capture
SANITIZED = os.environ.get("WARPGAUGE_SANITIZED") == "ON"

needs_toolkit = unittest.skipUnless(FAKE_PROGRAM.exists(), "built without the CUDA toolkit")


def has_disassembler():
    return "not found, so no" not in " ".join(harness.warpgauge("doctor").stdout.split())


def compress(data):
    checksum_flag = 201
    zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
    zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
    context = ctypes.c_void_p(zstd.ZSTD_createCCtx())
    zstd.ZSTD_CCtx_setParameter(context, checksum_flag, 1)
    frame = ctypes.create_string_buffer(len(data) + 1000)
    size = zstd.ZSTD_compress2(context, frame, ctypes.c_size_t(len(frame)), data, ctypes.c_size_t(len(data)))
    zstd.ZSTD_freeCCtx(context)
    return frame.raw[:size]


def edited_copy(recording, path, edit):
    """Saves a copy after `edit(kind, record)` has seen each record, for which it may return a list."""
    zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
    packed = recording.read_bytes()
    frame, buffer = packed[HEADER_SIZE:], ctypes.create_string_buffer(128 << 20)
    size = zstd.ZSTD_decompress(buffer, ctypes.c_size_t(len(buffer)), frame, ctypes.c_size_t(len(frame)))
    lines = []
    for line in ctypes.string_at(buffer, size).splitlines():
        kind, text = line.decode().split(" ", 1)
        record = json.loads(text)
        instead = edit(kind, record)
        lines += [f"{kind} {json.dumps(each)}\n" for each in ([record] if instead is None else instead)]
    path.write_bytes(packed[:HEADER_SIZE] + compress("".join(lines).encode()))
    return path


class CliTest(harness.TestCase):
    def write(self, name, text):
        path = self.temporary_folder() / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def capture(self, records, sections=("SourceCounters",), **device):
        """A capture of made-up records, each a kind and a body."""
        start = [("run", {"sections": sections}), ("device", {"name": "GPU", **device}), ("names", [])]
        text = "".join(f"{kind} {json.dumps(body)}\n" for kind, body in [*start, *records])
        return self.write("crafted.wgcap", ZOO.read_bytes()[:HEADER_SIZE] + compress(text.encode()))

    def edited_zoo(self, edit):
        return edited_copy(ZOO, self.temporary_folder() / "edited.wgcap", edit)

    def edited_baseline(self, kernel, pattern, replacement):
        head, rest = BASELINE.read_text().split(f"'{kernel}", 1)
        return self.write("baseline.yaml", f"{head}'{kernel}" + re.sub(pattern, replacement, rest, count=1))

    def output(self, *arguments, code=harness.DONE, **options):
        ran = harness.warpgauge(*arguments, **options)
        self.assertEqual(ran.code, code, ran.stderr)
        return ran.stdout

    def assert_refused(self, arguments, *says, code=harness.BAD_USAGE, **options):
        ran = harness.warpgauge(*arguments, **options)
        self.assertEqual(ran.code, code, ran.stderr)
        for text in says:
            self.assertIn(text, ran.stderr)
        return ran
