import json

import pytest
from commands import words_of

from gridlab.app.cli import run


class Shell:
    """Runs command lines in this process, in an empty folder."""

    def __init__(self, capsys):
        self._capsys = capsys

    def _run(self, line):
        status = run(words_of(line.removeprefix("gridlab ")))
        return status, *self._capsys.readouterr()

    def text(self, line):
        status, out, err = self._run(line)
        assert status == 0, err
        return out

    def json(self, line):
        return json.loads(self.text(f"{line} --json"), parse_constant=pytest.fail)

    def refusal(self, line):
        status, out, err = self._run(line)
        assert (status, out) == (2, "")
        return err


@pytest.fixture
def shell(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(capsys)
