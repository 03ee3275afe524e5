"""The cache of compiled kernels, tried on a small package of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gridlab.core.support import kernels
from gridlab.core.support.kernel_interpreter import interpret

HELPER = "from gridlab.core.support.kernels import helper\n@helper\ndef amount():\n    return {}\n"
KERNEL = """
from gridlab.core.support.kernels import kernel
from gridlab.core.part import amount
@kernel
def total():
    return amount() + 1
"""
PROGRAM = "from gridlab.core.whole import total; print(total(), len(total.stats.cache_hits))"


@pytest.fixture
def core(tmp_path):
    core = tmp_path / "gridlab" / "core"
    core.mkdir(parents=True)
    (core.parent / "__init__.py").touch()
    # The usual copy2 calls a function that Wine lacks.
    shutil.copytree(Path(kernels.__file__).parent, core / "support", copy_function=shutil.copy)
    (core / "whole.py").write_text(KERNEL)
    (core / "part.py").write_text(HELPER.format(1))
    return core


def total_and_hits(core: Path, cache, program=PROGRAM, mode="compiled"):
    environment = {**os.environ, "GRIDLAB_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", program]
    environment["GRIDLAB_KERNELS"] = mode
    return subprocess.check_output(command, cwd=core.parents[1], env=environment, text=True).split()


def test_a_kernel_is_cached_until_a_helper_in_another_file_changes(core, tmp_path):
    assert total_and_hits(core, tmp_path / "cache") == ["2", "0"]
    assert total_and_hits(core, tmp_path / "cache") == ["2", "1"]
    (core / "part.py").write_text(HELPER.format(5))
    assert total_and_hits(core, tmp_path / "cache") == ["6", "0"]


THEIR_LOOP = """
import numba, numpy as np
def additions():
    @numba.njit
    def gather(values, places):
        total = 0.0
        for place in places:
            total += values[place]
        return total
    gather(np.ones(3), np.zeros(3, np.uint32))
    return gather.inspect_llvm(gather.signatures[0]).count("fadd")
before = additions()
from gridlab.core.whole import total
total()
print(before, additions())
"""


def test_other_peoples_loops_are_still_unrolled(core, tmp_path):
    before, after = map(int, total_and_hits(core, tmp_path / "cache", THEIR_LOOP))
    assert after >= before > 0


def test_kernels_run_where_no_cache_can_be_written(core, tmp_path):
    (tmp_path / "file").touch()
    assert total_and_hits(core, tmp_path / "file" / "cache") == ["2", "0"]


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbi", 40), ("nbc", 0), ("nbc", 500)])
def test_a_damaged_cache_is_mended(core, tmp_path, suffix, kept):
    total_and_hits(core, tmp_path / "cache")
    (file,) = (tmp_path / "cache").rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert total_and_hits(core, tmp_path / "cache") == ["2", "0"]
    assert total_and_hits(core, tmp_path / "cache") == ["2", "1"]


def test_kernels_run_on_a_full_disk(core, tmp_path):
    full = "import os\ndef full(*_): raise OSError(28, 'No space')\nos.replace = full\n"
    assert total_and_hits(core, tmp_path / "cache", full + PROGRAM) == ["2", "0"]


def test_only_our_own_unused_folders_are_pruned(core, tmp_path):
    names = "kernels-0123456789abcdef", "kernels/" + "a" * 24, "kernels/mine", "kernels/" + "b" * 24
    folders = [tmp_path / "cache" / name for name in names]
    for folder in folders:
        folder.mkdir(parents=True)
    for folder in folders[:3]:
        os.utime(folder, (0, 0))
    total_and_hits(core, tmp_path / "cache")
    assert [folder.exists() for folder in folders] == [False, False, True, True]


COUNTING = """
import numpy as np
from gridlab.core.support.kernels import kernel
from gridlab.core.part import amount
@kernel
def count(total, times):
    for _ in range(times):
        total[0] += amount()
def counted(calls):
    total = np.zeros(1, np.int64)
    while calls and count.is_interpreted():
        count(total, 1000)
        calls -= 1
    if calls:
        total[0] = 0
        count(total, 10**9)
    return total[0]
"""


def test_short_work_runs_as_python(core, tmp_path):
    (core / "whole.py").write_text(COUNTING)
    program = "import sys, gridlab.core.whole as w; print(w.counted(3), 'numba' in sys.modules)"
    assert total_and_hits(core, tmp_path / "cache", program, mode="") == ["3000", "False"]


def test_long_work_is_compiled_by_another_process(core, tmp_path):
    (core / "whole.py").write_text(COUNTING)
    program = "from gridlab.core.whole import *; print(counted(-1), len(count.stats.cache_hits))"
    assert total_and_hits(core, tmp_path / "cache", program, mode="") == [str(10**9), "1"]


FACTORY = """
import sys
from gridlab.core.support.kernels import kernel_factory
@kernel_factory
def constant(number):
    return lambda: number
print(*(constant(int(number))() for number in sys.argv[1]))
"""


def test_kernels_of_one_factory_that_were_compiled_apart_stay_apart(core, tmp_path):
    (core / "whole.py").write_text(FACTORY)
    for numbers in ("1", "2", "12"):
        program = f"import sys; sys.argv.append('{numbers}'); import gridlab.core.whole"
        assert total_and_hits(core, tmp_path / "cache", program) == list(numbers)


def test_a_call_that_is_interrupted_as_python_changes_nothing():
    def half_done(numbers, records):
        numbers[0] = records[0]["x"] = 1
        raise KeyboardInterrupt

    numbers, records = np.zeros(1), np.zeros(1, [("x", "i8")])
    with pytest.raises(KeyboardInterrupt):
        interpret(half_done, (numbers, records))
    assert numbers[0] == records["x"][0] == 0


def test_as_python_a_kernel_can_use_all_of_numpy():
    def share(numbers):
        numbers[0] += 1
        return numbers[0] / numbers[1], numbers.sum()

    assert interpret(share, (np.zeros(2),)) == (np.inf, 1)
