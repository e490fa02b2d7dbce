"""The manual's commands and links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile
import typer
from random_models import small_model

from timbrel.frontend.definition import RATE
from timbrel_tools.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a board, a network, a scheduler or a licensed corpus. Other tests cover them.
ELSEWHERE = re.compile(r"timbrel (flash|monitor|data get)|--cluster|--port|semaine|iemocap")
SLOW = re.compile(r"timbrel (demo|build|tune)")


def commands(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    return re.findall(r"^ *(timbrel [a-z].*)$", text, re.MULTILINE)


def runnable(page):
    return [line for line in commands(page) if not ELSEWHERE.search(line)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    for line in commands(page):
        command, words = typer.main.get_command(app), shlex.split(line, comments=True)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_context("timbrel", words)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.fixture
def workspace(toy_manifest, toy_model, tmp_path, monkeypatch):
    """Toy speech under each name that the pages use."""
    monkeypatch.chdir(tmp_path)
    for name in "speech", "emodb", "ravdess", ".":
        shutil.copytree(toy_manifest.parent, name, dirs_exist_ok=True)
    for name in "hello.wav", "meeting.wav", "emodb/wav/a.wav", "anna/a.wav":
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy("0_happy_0.wav", name)
    for path in Path("ravdess").glob("*.wav"):
        soundfile.write(path, soundfile.read(path)[0] / 2, RATE, "PCM_24")
    rows = toy_manifest.read_text()
    Path("ravdess/manifest.csv").write_text(rows.replace(",0", ",other"))
    for name in "data.csv", "seven-emotions.csv":
        Path(name).write_text(rows.replace("_2.wav,neutral", "_2.wav,sad"))
    toy_model.save("model.timbrel")
    small_model(toy_manifest, "pairs").save("six.timbrel")


def run(cli, lines):
    assert lines
    for line in lines:
        words = shlex.split(line, comments=True)[1:]
        expanded = [Path().glob(word) if "*" in word else [word] for word in words]
        code, _, error = cli(*(each for group in expanded for each in group))
        # On toy speech, a gate on accuracy may rightly give either verdict.
        assert code == 0 or (code == 1 and "--max-drop is" in error), f"{line}\n{error}"


def test_the_readme_runs(cli, workspace):
    run(cli, [line for line in runnable(ROOT / "README.md") if not SLOW.search(line)])


@pytest.mark.full
@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_a_page_runs(cli, workspace, page):
    run(cli, runnable(page))
