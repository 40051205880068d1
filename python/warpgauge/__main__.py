"""The `warpgauge` command."""

import os
import signal
import sys

from ._installation import COMMAND, wheel_folders


def main() -> None:
    # Python ignores these, and the profiled program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(COMMAND, ["warpgauge", *sys.argv[1:]], {"WARPGAUGE_WHEELS": ":".join(wheel_folders()), **os.environ})


if __name__ == "__main__":
    main()
