import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import gridlab
from gridlab import GridlabError
from gridlab.core.support.files import atomic_write

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and limits")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "world.toml"
    path.write_text("old")
    return path


def write(path, text="new"):
    with atomic_write(path) as temporary:
        temporary.write_text(text)


def assert_untouched(old):
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_the_old_file_stays_until_the_new_one_is_whole(old):
    with atomic_write(old) as temporary:
        temporary.write_text("new")
        assert (old.read_text(), temporary.suffix) == ("old", ".toml")
    assert old.read_text() == "new"
    assert list(old.parent.iterdir()) == [old]


def test_an_interrupted_write_leaves_the_old_file(old):
    with pytest.raises(KeyboardInterrupt), atomic_write(old) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert_untouched(old)


def test_a_disk_that_turns_out_full_on_flushing_leaves_the_old_file(old, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(GridlabError, match=r"world\.toml. The disk is full"):
        gridlab.save(gridlab.load("4x3"), old)
    assert_untouched(old)


def save_in_a_process(path, restriction):
    """Save a world under a real restriction, which this process could not lift again."""
    script = (
        f"import os, resource, gridlab; world = gridlab.load('4x3'); {restriction}\n"
        f"try: gridlab.save(world, {path.name!r})\n"
        "except gridlab.GridlabError as error: print(error)"
    )
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=path.parent, capture_output=True, text=True).stdout


@posix
def test_running_out_of_room_halfway_leaves_the_old_file(old):
    message = save_in_a_process(old, "resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))")
    assert "Cannot write world.toml" in message
    assert_untouched(old)


@posix
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_folder_or_file_is_left_alone(old, folder_mode, file_mode):
    old.chmod(file_mode)
    old.parent.chmod(folder_mode)
    # Permissions do not bind root.
    message = save_in_a_process(old, "os.getuid() or os.setuid(65534)")
    old.parent.chmod(0o700)
    assert "read-only" in message
    assert_untouched(old)


@posix
def test_permissions_are_kept_and_a_new_file_gets_the_usual_ones(old):
    old.chmod(0o640)
    write(old)
    write(old.with_name("new"))
    old.with_name("usual").touch()
    assert stat.S_IMODE(old.stat().st_mode) == 0o640
    assert old.with_name("new").stat().st_mode == old.with_name("usual").stat().st_mode


@posix
def test_a_link_is_followed_and_kept(old):
    link = old.with_name("link.toml")
    link.symlink_to(old.name)
    write(link)
    assert (link.readlink(), old.read_text()) == (Path(old.name), "new")


def test_a_missing_folder_and_a_folder_in_the_way_get_messages(tmp_path):
    with pytest.raises(GridlabError, match="folder does not exist"):
        write(tmp_path / "missing" / "world.toml")
    with pytest.raises(GridlabError, match="is a folder"):
        write(tmp_path)
