"""Where our own files and NVIDIA's are."""

import os
import sys
from pathlib import Path

COMMAND = Path(__file__).parent / "bin" / "warpgauge"
# Triton's is there for its nvdisasm.
_WHEEL_FOLDERS = ("nvidia/cu13", "nvidia/cuda_cupti", "triton/backends/nvidia")


def cmake_prefix() -> Path:
    """The folder to put in CMAKE_PREFIX_PATH for `find_package(Warpgauge)`."""
    return Path(__file__).parent


def wheel_folders() -> list[str]:
    """The installed packages that may hold CUPTI or nvdisasm."""
    folders = (os.path.join(entry, folder) for folder in _WHEEL_FOLDERS for entry in sys.path if entry)
    return list(filter(os.path.isdir, folders))
