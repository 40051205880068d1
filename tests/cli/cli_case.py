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
SANITIZED = os.environ.get("WARPGAUGE_SANITIZED") == "ON"

needs_toolkit = unittest.skipUnless(FAKE_PROGRAM.exists(), "built without the CUDA toolkit")


def has_disassembler():
    return "not found, so no" not in " ".join(harness.warpgauge("doctor").stdout.split())


def edited_copy(recording, path, edit):
    """Saves a copy after `edit(kind, record)` has seen each record, for which it may return a list."""
    header_size, checksum_flag = 20, 201
    zstd = ctypes.CDLL(ctypes.util.find_library("zstd"))
    zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
    packed = recording.read_bytes()
    buffer = ctypes.create_string_buffer(128 << 20)

    def convert(function, data):
        size = function(buffer, ctypes.c_size_t(len(buffer)), data, ctypes.c_size_t(len(data)))
        return ctypes.string_at(buffer, size)

    lines = []
    for line in convert(zstd.ZSTD_decompress, packed[header_size:]).splitlines():
        kind, text = line.decode().split(" ", 1)
        record = json.loads(text)
        instead = edit(kind, record)
        lines += [f"{kind} {json.dumps(each)}\n" for each in ([record] if instead is None else instead)]
    context = ctypes.c_void_p(zstd.ZSTD_createCCtx())
    zstd.ZSTD_CCtx_setParameter(context, checksum_flag, 1)
    frame = convert(lambda *rest: zstd.ZSTD_compress2(context, *rest), "".join(lines).encode())
    zstd.ZSTD_freeCCtx(context)
    path.write_bytes(packed[:header_size] + frame)
    return path


class CliTest(harness.TestCase):
    def write(self, name, text):
        path = self.temporary_folder() / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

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
