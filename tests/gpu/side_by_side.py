"""What lets tests in several processes share their work, and one GPU."""

import contextlib
import fcntl
import hashlib
import os
import pickle
import struct
import sys
from pathlib import Path

from harness import wait_until

FOLDER_VARIABLE = "WARPGAUGE_TEST_FOLDER"  # conftest.py makes that folder, and removes it after the last test

# In a GPU's lock file, the run that has the counters locks the first byte, and those that wait lock the second.
HOLDING_BYTE, WAITING_BYTE = 0, 1
STRUCT_FLOCK = struct.Struct("hhqqi4x")

SECONDS_TO_FIRST_LAUNCH = 1
LONGEST_WAIT = 30


def common_folder():
    return Path(os.environ[FOLDER_VARIABLE])


@contextlib.contextmanager
def locked(name):
    with open(common_folder() / f"{name}.lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def once(key, make):
    """Returns `make(folder)`, which only the first test to ask for `key` calls. The folder is new, and outlasts it."""
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    folder, result = common_folder() / name, common_folder() / f"{name}.pickle"
    with locked(name):
        if not result.exists():
            folder.mkdir(exist_ok=True)
            result.write_bytes(pickle.dumps(make(folder)))
        return pickle.loads(result.read_bytes())


def counter_lock_files():
    return list(Path("/tmp").glob("warpgauge-GPU-*.lock"))


def counters_in_demand():
    query = STRUCT_FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, HOLDING_BYTE, 2, 0)
    for path in counter_lock_files():
        with contextlib.suppress(OSError), path.open("rb") as file:
            if STRUCT_FLOCK.unpack(fcntl.fcntl(file, fcntl.F_GETLK, query))[0] != fcntl.F_UNLCK:
                return True
    return False


@contextlib.contextmanager
def start_when_counters_are_free(process):
    """Starts the tests' runs of warpgauge one at a time, each when the one before has given the counters back.

    Runs that meet in warpgauge's own queue give way to each other after every launch, and each change costs as much as
    a whole short run. Python programs start at once, because they spend seconds on imports before they need the GPU.
    """
    if Path(process.command[0]).name != "warpgauge" or sys.executable in process.command:
        yield
        return
    with locked("start"):
        wait_until(lambda: not counters_in_demand(), LONGEST_WAIT)
        yield
        wait_until(lambda: process.has_ended() or counters_in_demand(), SECONDS_TO_FIRST_LAUNCH)
