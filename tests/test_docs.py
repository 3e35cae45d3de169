"""The manual's examples run, and its links lead somewhere.

Blocks marked `sh` or `python` run in a folder with the files of `examples`. A block marked `sh no-run` needs
a corpus or an install, so its options are only parsed; `python no-run` is part of a module.
"""

import csv
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from meetings import make_meeting, voices, write_corpus

from sail.io.audio import write_audio
from sail.steps import cli as command_line

ROOT = Path(__file__).resolve().parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("recipes/*/README.md")])


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(block):
    """The arguments of each `sail` command."""
    for line in block.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        if found := re.fullmatch(r"\./run\.sh|recipes/(\w+)/run\.sh", program):
            yield ["run", *(["--corpus", found[1]] if found[1] else []), *arguments]
        elif program in ("sail", ".venv/bin/sail"):
            yield arguments


def pages_with(*kinds):
    chosen = [page for page in PAGES if any(blocks(page, kind) for kind in kinds)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    make_meeting(3, 60).write(folder / "meeting.flac")
    make_meeting(2, 30).write(folder / "call.wav")
    write_corpus(folder / "my_corpus")
    for name in ("ref.rttm", "hyp.rttm"):
        shutil.copy(folder / "meeting.rttm", folder / name)
    (folder / "all.uem").write_text("meeting 1 0 60\n")
    for name, voice in voices().items():
        for number, clip in enumerate(voice.sources[:3], 1):
            write_audio(folder / "speech" / name / f"{number}.wav", clip)
    return folder


@pages_with("sh", "python")
def test_examples_run(page, examples, cli, monkeypatch):
    monkeypatch.chdir(examples)
    for block in blocks(page, "sh"):
        for arguments in commands(block):
            assert "--download" not in arguments, "mark the block `sh no-run`"
            ended = cli(*arguments)
            assert ended.status == 0, f"{shlex.join(arguments)}\n{ended.err}"
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)


@pages_with("sh no-run")
def test_other_examples_use_real_options(page):
    for block in blocks(page, "sh no-run"):
        for name, *arguments in commands(block):
            assert command_line._parse(name, arguments)


def test_the_systems_that_the_manual_adds_work_from_outside_the_checkout(examples, tmp_path):
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    (tmp_path / "mine").mkdir()
    for name, text in files.items():
        (tmp_path / "mine" / name).write_text(text, encoding="utf-8")
    systems = ",".join(f"mine/{name}" for name in files if name.endswith(".yaml"))
    options = (
        f"run --corpus custom --systems {systems} --nj 1 --stop-stage 5 tune.points=8 num_speakers=2".split()
    )
    command = [sys.executable, "-P", "-m", "sail", *options, "--corpus-dir", examples / "my_corpus"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    with (tmp_path / "exp/custom/results.csv").open(encoding="utf-8") as table:
        rows = {
            row["system"]: row
            for row in csv.DictReader(table)
            if (row["set"], row["protocol"]) == ("test", "forgiving")
        }
    assert rows.keys() == {"loudest", "sail_bic_rule", "average_linkage"}
    assert float(rows["loudest"]["miss"]) < 20
    assert float(rows["average_linkage"]["confusion"]) < 10


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), f"{page}: {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ], page
