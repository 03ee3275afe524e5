from pathlib import Path

import pytest

CHATTY = """
print("loading")
class Chatty:
    def act(self, s): return 1
    def learn(self, s, a, r, s_next, ended): print("learning")
"""


@pytest.mark.parametrize(
    "line",
    [
        "compare 4x3 passive-td --policy mine.csv --export mine.csv",
        "compare 4x3 passive-td policy=best,mine.csv --export ./mine.csv",
        "compare 4x3 passive-td:policy=mine.csv --plot mine.csv",
        "evaluate 4x3 --policy mine.csv --export mine.csv",
        "learn 4x3 --given mine.csv --plot mine.csv",
        "solve mine.csv --export mine.csv",
    ],
)
def test_a_file_that_is_read_is_never_written_over(shell, line):
    shell.text("solve 4x3 --export mine.csv")
    before = Path("mine.csv").read_bytes()
    assert "This command reads" in shell.refusal(line)
    assert Path("mine.csv").read_bytes() == before


def test_one_file_cannot_hold_two_things(shell):
    assert "written twice" in shell.refusal("solve 4x3 --export a.csv --plot ./a.csv")
    assert not Path("a.csv").exists()


def test_a_world_too_large_for_latex_is_refused_before_the_run(shell):
    shell.text("generate rooms 65 -o large.toml")
    assert "up to 64×64" in shell.refusal("learn large.toml --export first.csv --export key.tex")
    assert not Path("first.csv").exists()


@pytest.mark.parametrize("command", ["learn 4x3", "compare 4x3 --seeds 2"])
def test_what_an_agent_prints_stays_out_of_the_json(shell, command):
    Path("chatty.py").write_text(CHATTY)
    assert shell.json(f"{command} --agent chatty.py --episodes 2")["recipe"]["world"]["width"] == 4


@pytest.mark.parametrize(
    "line",
    [
        "generate maze 9x5 --output mine.txt",
        "worlds cliff --output mine.txt",
        "solve 4x3 --export mine.txt",
    ],
)
@pytest.mark.parametrize("work", ["S.+", "1 1 3\n4 0 0", "s,a,s_next,p,r\na,go,b,1,0"])
def test_a_world_made_by_hand_is_replaced_only_by_force(shell, line, work):
    Path("mine.txt").write_text(work)
    assert "--force" in shell.refusal(line)
    assert Path("mine.txt").read_text() == work
    shell.text(f"{line} --force")
    assert Path("mine.txt").read_text("utf-8") != work


@pytest.mark.parametrize("line", ["generate maze 9x5", "worlds cliff"])
def test_a_world_that_a_command_wrote_is_replaced_until_it_is_edited(shell, line):
    shell.text(f"{line} -o w.toml")
    shell.text("generate rooms 9 --seed 1 -o w.toml")
    shell.text(f"{line} -o w.toml")
    assert Path("w.toml").read_text("utf-8") == shell.text(line)
    with Path("w.toml").open("a") as file:
        file.write("# For week 3\n")
    assert "--force" in shell.refusal(f"{line} -o w.toml")


@pytest.mark.parametrize("source", ["4x3", "corners", "dungeon", "racing-car"])
def test_exports_replace_their_own_kind(shell, qapp, source):
    files = "--export a.csv --export a.txt --export a.json --plot b.csv --plot b.png"
    files += " --board a.png --board empty=e.png --size 300x200" * (source != "racing-car")
    shell.text(f"learn {source} --episodes 3 {files}")
    before = Path("a.csv").read_bytes()
    shell.text(f"learn {source} --episodes 9 {files}")
    assert Path("a.csv").read_bytes() != before
