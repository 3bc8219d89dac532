"""Time a command, and find its peak memory."""

import os
import subprocess
import sys

# A small process in between, because a child's peak memory starts at its parent's.
_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE)
wall, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
own = done.stdout.rpartition(b"seconds: ")
print(float(own[2]) if own[1] else wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def measure(*command):
    """A command's seconds on the clock and on the CPU, and the peak MB of its largest process.

    If its output ends in `seconds: N`, that is its time on the clock.
    """
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
    arguments = [sys.executable, "-S", "-c", _BETWEEN, *map(str, command)]
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    values = (round(float(value), 5) for value in done.stdout.split())
    return dict(zip(("wall_s", "cpu_s", "peak_mb"), values, strict=True))


def keep_bytecode(folder):
    """An installed wheel has its bytecode, and a checkout may not. A first run leaves it here."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder)
