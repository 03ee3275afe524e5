"""Compiles a kernel in another process, which leaves the code in the cache."""

import gc
import os
import pickle
import sys
import tempfile
from subprocess import DEVNULL, Popen
from typing import IO

from gridlab.core.support.kernel_cache import cache_folder

_MOST_AT_ONCE = min(os.cpu_count() or 1, 4)
"""Each takes some 200 MB."""

_started: list[Popen[bytes]] = []
_for_one_kernel: list[Popen[bytes]] = []


def start_module(module: str, given: IO[bytes] | int = DEVNULL) -> Popen[bytes]:
    """A silent process with the same import path and cache as this one."""
    path = os.pathsep.join(map(str, sys.path))
    same = {"PYTHONPATH": path, "GRIDLAB_CACHE": str(cache_folder().parent)}
    command = [sys.executable, "-P", "-m", module]
    process = Popen(command, stdin=given, stdout=DEVNULL, stderr=DEVNULL, env=os.environ | same)
    _started.append(process)
    return process


def compile_elsewhere(kernel: object, args: tuple[object, ...]) -> Popen[bytes] | None:
    """None if too many are at work. It may outlast this process, for the sake of the next."""
    if sum(process.poll() is None for process in _for_one_kernel) >= _MOST_AT_ONCE:
        return None
    with tempfile.TemporaryFile() as file:
        pickle.dump((kernel, args), file, protocol=5)  # which keeps an array read-only
        file.seek(0)
        _for_one_kernel.append(start_module(__name__, file))
    return _for_one_kernel[-1]


def stop_compilers() -> None:
    for process in _started:
        process.kill()
        process.wait()


if __name__ == "__main__":
    gc.disable()  # saves a sixth of the time
    import numba

    kernel, args = pickle.load(sys.stdin.buffer)
    kernel.compile(tuple(map(numba.typeof, args)))
    os._exit(0)  # spares whoever waits the time that Python takes to tidy up
