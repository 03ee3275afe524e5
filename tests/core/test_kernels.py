"""The cache of compiled kernels, tried on a small package of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gridlab.core.support import kernels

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
    shutil.copytree(Path(kernels.__file__).parent, core / "support")
    (core / "whole.py").write_text(KERNEL)
    (core / "part.py").write_text(HELPER.format(1))
    return core


def total_and_hits(core: Path, cache):
    environment = {**os.environ, "GRIDLAB_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", PROGRAM]
    return subprocess.check_output(command, cwd=core.parents[1], env=environment, text=True).split()


def test_a_kernel_is_cached_until_a_helper_in_another_file_changes(core, tmp_path):
    assert total_and_hits(core, tmp_path / "cache") == ["2", "0"]
    assert total_and_hits(core, tmp_path / "cache") == ["2", "1"]
    (core / "part.py").write_text(HELPER.format(5))
    assert total_and_hits(core, tmp_path / "cache") == ["6", "0"]


def test_kernels_run_where_no_cache_can_be_written(core, tmp_path):
    (tmp_path / "file").touch()
    assert total_and_hits(core, tmp_path / "file" / "cache") == ["2", "0"]
