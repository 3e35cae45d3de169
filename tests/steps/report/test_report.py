"""Stage 6 through the command line, with its pages read back by parsers."""

import base64
import csv
import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt
from meetings import make_meeting, write_corpus
from miniatures import mrt, put, rttm, sphere, talk, wav

from sail.clustering.bic import BicClusterer
from sail.errors import SailError
from sail.io.audio import AudioArray, write_audio
from sail.plots.palette import ERRORS
from sail.steps.cli import main
from sail.steps.report import pages, sets
from sail.steps.report.timeline import WIDTH

EXP = Path("exp/custom")
NAME = "<img/src=x>$a^$|*b*&amp;"
OPTIONS = ("--nj", "1", "--systems", "sail,bic", "tune.points=5", "paper_tables=true")
WRITTEN = (
    "report.html",
    "RESULTS.md",
    "speakers.csv",
    "results.tex",
    "sail/tuning.png",
    "sail/tuning.pdf",
    "paper/all.md",
    "paper/figure2.png",
)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source = path.read_bytes().decode()
        self.text, self.tags, self.tables, self._in_cell = "", [], [], False
        is_markdown = path.suffix == ".md"
        self.feed(
            MarkdownIt("commonmark").enable("table").render(self.source) if is_markdown else self.source
        )

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "table":
            self.tables.append([])
        elif tag == "tr":
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self.tables[-1][-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.tables[-1][-1][-1] += data

    def tables_with(self, heading):
        """Each as rows by their first cell."""
        chosen = (table for table in self.tables if heading in table[0])
        return [{row[0]: dict(zip(head, row, strict=True)) for row in rows} for head, *rows in chosen]

    def count(self, kind):
        return sum(attributes.get("class") == kind for _, attributes in self.tags)


def both(folder):
    return Page(folder / "report.html"), Page(folder / "RESULTS.md")


def rows(path, **wanted):
    with path.open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def result(folder, system, protocol, part="test", variant="tuned"):
    (row,) = rows(
        folder / "results.csv", system=system, variant=variant, set=part, subset="all", protocol=protocol
    )
    return row


def arguments(root):
    return [
        "run",
        "--corpus",
        "custom",
        "--corpus-dir",
        str(root / "corpus"),
        "--work-dir",
        str(root),
        *OPTIONS,
    ]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run with a speaker of an awkward name, and a recording that cannot be read."""
    root = tmp_path_factory.mktemp("report")
    test = write_corpus(root / "corpus") / "test"
    for file in test.glob("*.rttm"):
        file.write_text(file.read_text().replace("kristin", NAME).replace("bryce", "=1+1"))
    put(test, {"broken.wav": b"not audio", "broken.rttm": rttm("broken", talk())})
    assert main(arguments(root)) == 1
    return root / EXP


@pytest.fixture
def small(cli):
    """Runs one system on test recordings alone."""

    def run(*options, count=1):
        write_corpus(Path("corpus"), train=0, test=count)
        return cli(
            "run", "--corpus", "custom", "--corpus-dir", "corpus", "--nj", 1, "--systems", "bic", *options
        )

    return run


def test_both_pages_give_the_figures_of_results_csv(finished):
    for page in both(finished):
        for part, table in zip(("test", "train"), page.tables_with("JER"), strict=True):
            for system, variant, shown in (
                ("sail", "tuned", "sail"),
                ("bic", "paper", "bic (paper's threshold)"),
            ):
                for protocol in ("full", "fair", "forgiving"):
                    row = result(finished, system, protocol, part, variant)
                    der, low, high = re.findall(r"[\d.]+", table[shown][protocol])
                    assert der == row["der"] and float(low) - 0.05 <= float(der) <= float(high) + 0.05
                assert [table[shown]["confusion"], table[shown]["JER"]] == [row["confusion"], row["jer"]]
                assert page.tables_with("config hash")[0][shown]["config hash"] == row["config_hash"]
                assert row["reference_hash"] in page.text and f"version {row['version']}" in page.text
        for row in rows(
            finished / "recordings.csv", system="bic", variant="tuned", set="test", protocol="forgiving"
        ):
            shown = page.tables_with("bic (paper's threshold)")[0][row["recording"]]["bic"]
            assert re.findall(r"[\d.]+", shown) == [row["der"], row["hypothesis_speakers"]]


def test_paired_tests_compare_the_systems_they_name(finished):
    page = Page(finished / "RESULTS.md")
    head, *pairs = next(table for table in page.tables if "A" in table[0])
    ders = {name: float(row["fair"].split()[0]) for name, row in page.tables_with("JER")[0].items()}
    assert len(pairs) == len(ders) - 1  # the two systems, and each variant with its system
    for pair in pairs:
        gap = float(pair[head.index("A − B, fair")].split()[0])
        assert gap == pytest.approx(ders[pair[0]] - ders[pair[1]], abs=0.011)
        assert pair[head.index("p, fair")] in ("0.500", "1.000")  # all that two recordings can give


def test_the_pages_say_what_a_reader_must_know(finished):
    checked = result(finished, "sail", "full")["md_eval"] == "agrees"
    for page in both(finished):
        assert "test broken: test/broken.wav: cannot decode audio" in page.text
        assert "lack 1 recording of" in page.text and "went on past" not in page.text
        assert "there is no UEM" in page.text and "With only 2 scored recordings" in page.text
        assert ("md-eval gives the same" in page.text) == checked != ("md-eval was not run" in page.text)
        table = page.tables_with("JER")[0]
        assert table["sail (paper's threshold)"]["threshold"] == "η = 0.225, the paper's"
        assert (
            table["bic"]["threshold"]
            == f"λ = {float(result(finished, 'bic', 'full')['value']):g}, tuned on train"
        )


def test_the_page_stands_alone_and_a_name_is_only_text(finished):
    page = Page(finished / "report.html")
    assert NAME in page.text and NAME not in page.source
    assert not {"script", "iframe", "object"} & {tag for tag, _ in page.tags}
    ids = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
    addresses = [
        value for _, attributes in page.tags for key, value in attributes.items() if key in ("src", "href")
    ]
    assert all(address in ids or address.startswith("data:") for address in addresses)
    assert base64.b64encode((finished / "bic/tuning.png").read_bytes()).decode() in page.source
    assert page.count("timeline") == 4 and page.count("stop") == 8


def test_the_bars_end_where_their_axis_says_and_times_have_units(finished):
    source = (finished / "report.html").read_text(encoding="utf-8")
    bars = re.search(r'class="bars">.*?</div>', source, re.DOTALL)[0]
    place, last_tick = map(float, re.findall(r'<text x="([\d.]+)%" y="12">([\d.]+)<', bars)[-1])
    widths = map(float, re.findall(r'width="([\d.]+)%"', bars)[:3])
    der = float(result(finished, "sail", "forgiving")["der"])
    assert sum(widths) / place * last_tick == pytest.approx(der, abs=0.1)
    assert "forgiving DER (%)" in bars and re.search(r"\d s of speaker time", source)


def test_results_tex_has_the_figures_of_results_csv(finished):
    line = re.search(r"^bic +&(.*)", (finished / "results.tex").read_text(encoding="utf-8"), re.MULTILINE)[1]
    expected = [result(finished, "bic", protocol)["der"] for protocol in ("full", "fair", "forgiving")]
    assert line.replace(" ", "").split("&")[:3] == expected
    assert (finished / "bic/tuning.pdf").read_bytes().startswith(b"%PDF")


def test_the_coloured_errors_are_the_scored_ones(finished):
    source = (finished / "report.html").read_text(encoding="utf-8")
    name = re.search(r'class="recording".*?<b>(.*?)</b>', source, re.DOTALL)[1]
    lane = re.search(r'class="lane errors".*?</svg>', source)[0]
    (row,) = rows(
        finished / "recordings.csv", system="sail", variant="tuned", recording=name, protocol="forgiving"
    )
    assert float(row["der"]) > 1
    for kind, colour in ERRORS.items():
        lengths = re.findall(r"h(\d+)", "".join(re.findall(rf'd="([^"]*)" stroke="{colour}"', lane)))
        seconds = sum(map(int, lengths)) / WIDTH * make_meeting(2, 30).seconds
        assert 100 * seconds / float(row["scored_seconds"]) == pytest.approx(float(row[kind]), abs=0.1)


def test_speakers_csv_has_everybodys_talk(finished):
    found = rows(finished / "speakers.csv", recording="test0", system="reference")
    turns = make_meeting(("kristin", "bryce"), 30, 0).turns
    expected = {
        name: sum(t.duration for t in turns if t.speaker == who)
        for who, name in [("kristin", NAME), ("bryce", "'=1+1")]
    }
    assert {row["speaker"]: float(row["seconds"]) for row in found} == pytest.approx(expected, abs=0.02)
    assert {row["system"] for row in rows(finished / "speakers.csv")} == {"reference", "sail", "bic"}


def test_the_same_bytes_from_another_folder_and_two_jobs(finished, tmp_path):
    shutil.copytree(finished.parent.parent, tmp_path, dirs_exist_ok=True)
    for made in ("store/reports", "store/pictures"):
        shutil.rmtree(tmp_path / EXP / made)
    for name in WRITTEN:
        (tmp_path / EXP / name).unlink()
    command = [sys.executable, "-m", "sail", *arguments(tmp_path), "--nj", "2"]
    subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": "1"}, capture_output=True)
    for name in WRITTEN:
        assert (tmp_path / EXP / name).read_bytes() == (finished / name).read_bytes(), name


def test_a_finished_run_imports_nothing_that_draws(finished):
    code = "import sys; from sail.steps.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    ended = subprocess.run(
        [sys.executable, "-c", code, *arguments(finished.parent.parent)], capture_output=True, text=True
    )
    assert "reports: 0 computed, 1 reused" in ended.stderr
    assert not {"matplotlib", "numba", "jinja2", "scipy"} & set(ended.stdout.split())


def test_the_papers_tables_on_other_data(finished):
    paper, other = finished / "paper", "paper (other data)"
    expected = {
        f"{stem}.{kind}"
        for stem in ["figure2", *(f"table{n}" for n in range(1, 6))]
        for kind in ("md", "csv", "tex")
    }
    assert {file.name for file in paper.iterdir()} == {*expected, "all.md", "figure2.png", "figure2.pdf"}
    assert [(row["recording"], row["length"]) for row in rows(paper / "table2.csv")] == [
        *(("broken", "missing"), ("test0", "0:30"), ("test1", "0:30")),
        *(("ours: 2 recordings", "1:00"), (f"{other}: 11 meetings", "3:14:41")),
    ]
    for column, variant, published in (("without", "tuned", "3.05"), ("with", "silence_updated", "4.03")):
        alarms, misses, _ = rows(paper / "table3.csv")
        ours = result(finished, "sail", "forgiving", "train", variant)
        assert [row[f"{column} update, ours"] for row in (alarms, misses)] == [
            ours["false_alarm"],
            ours["miss"],
        ]
        assert misses[f"{column} update, {other}"] == published
    for row, system, published in zip(
        rows(paper / "table4.csv"), ("sail", "bic"), ("14.22", "24.27"), strict=True
    ):
        assert (row[other], row["ours (2 of 3)"]) == (
            published,
            result(finished, system, "forgiving")["confusion"],
        )
        assert (
            row["ours, paper's threshold"]
            == result(finished, system, "forgiving", variant="paper")["confusion"]
        )
    for column, protocol, published in (("no overlap", "forgiving", "18.90"), ("overlap", "fair", "27.87")):
        table, ours = rows(paper / "table5.csv"), result(finished, "sail", protocol)
        assert [row[f"{column}, ours (2 of 3)"] for row in table] == [
            ours[part] for part in ("false_alarm", "miss", "confusion", "der")
        ]
        assert table[3][f"{column}, {other}"] == published
    assert all(
        "not of these recordings" in (paper / name).read_text("utf-8")
        for name in expected
        if "csv" not in name
    )


def test_the_papers_own_meetings_are_marked_where_missing(cli):
    name = "200804011259"
    put(Path("corpus"), {"Bmr013/chan6.sph": sphere(), "Bmr013.mrt": mrt("Bmr013")})
    put(Path("corpus"), {f"{name}.wav": wav(), f"{name}.rttm": rttm(name, talk())})
    assert (
        cli("run", "--corpus", "paper", "--corpus-dir", "corpus", "--systems", "sail", "--nj", 1).status == 0
    )
    folder = Path("exp/paper")
    assert [row["length, ours"] for row in rows(folder / "paper/table1.csv")] == ["missing"] * 6
    listed = rows(folder / "paper/table2.csv")
    assert [row["no."] for row in listed if row["speakers, ours"] != "missing"] == ["3", "11"]
    assert list(listed[10].values()) == ["11", f"USC_{name}", "6:28", "0:20", "4", "2"]
    assert {row["without update, ours (0 of 6)"] for row in rows(folder / "paper/table3.csv")} == {"missing"}
    assert rows(folder / "paper/table4.csv")[1]["ours (2 of 11)"] == "not run"
    figure = [(row["paper"], row["ours (2 of 11)"]) for row in rows(folder / "paper/figure2.csv")]
    (usc,) = rows(folder / "results.csv", variant="tuned", subset="USC", protocol="forgiving")
    assert (figure[6], figure[10]) == (("37.93", "missing"), ("6.77", usc["der"]))
    for page in both(folder):
        assert page.tables_with("subset")[0]["USC"]["sail"] == usc["der"]


def test_one_recording_and_no_training_set(small):
    assert small().status == 0
    for page in both(EXP):
        assert page.tables_with("JER")[0]["bic"]["full"] == result(EXP, "bic", "full")["der"]
        assert "no interval and no test" in page.text and "shipped default" in page.text
    assert "Nothing was tuned" in Page(EXP / "report.html").text
    assert not (EXP / "bic/tuning.png").exists() and not (EXP / "paper").exists()


def test_no_speech_and_nothing_scored(cli):
    for part, samples in (("train", 16000), ("test", 0)):
        write_audio(Path(f"corpus/{part}/{part}.wav"), AudioArray(np.zeros(samples, np.float32)))
        Path(f"corpus/{part}/{part}.rttm").write_text(rttm(part, [(0.1, 0.3, "A")] * bool(samples)))
    assert cli(*arguments(Path()), "--systems", "sail").status == 0
    for page in (*both(EXP), Page(EXP / "paper/all.md")):
        assert "undefined" in page.text
        assert not re.search(r"\b(nan|inf|None)\b", re.sub(r"base64,[^\"]*", "", page.source))
    assert "nothing to merge" in Page(EXP / "report.html").text


def test_a_failed_system_is_named(small, monkeypatch):
    def fail(*_):
        raise SailError("<b>it broke")

    monkeypatch.setattr(BicClusterer, "__call__", fail)
    assert small("--systems", "sail,bic").status == 1
    for page in both(EXP):
        assert "bic failed: <b>it broke" in page.text
        assert list(page.tables_with("JER")[0]) == ["sail", "sail (paper's threshold)"]


def test_a_large_corpus_shows_its_worst_recordings_and_says_so(small, monkeypatch):
    monkeypatch.setattr(pages, "MOST_DRAWN", 1)
    monkeypatch.setattr(sets, "MOST_ROWS", 1)
    assert small(count=2).status == 0
    page = Page(EXP / "report.html")
    worst = max(
        rows(EXP / "recordings.csv", variant="tuned", protocol="forgiving"), key=lambda row: float(row["der"])
    )
    assert (
        list(page.tables_with("bic (paper's threshold)")[0]) == [worst["recording"]]
        and page.count("timeline") == 1
    )
    assert "Only 1 of the 2 recordings" in page.text and "the worst 1 of 2" in page.text
    assert {row["recording"] for row in rows(EXP / "speakers.csv")} == {"test0", "test1"}


def test_nothing_outdated_is_shown(small, cli):
    small("paper_tables=true")
    assert (EXP / "paper/table1.md").exists()
    small("system.bic_lambda=0.5", "num_speakers=reference")
    assert not any((EXP / "paper").iterdir())
    assert all("λ = 0.5, given" in page.text and "true number of speakers" in page.text for page in both(EXP))
    reference = Path("corpus/test/test0.rttm")
    reference.write_text(reference.read_text().replace("bryce", "renamed"))
    cli(
        "run",
        "--corpus",
        "custom",
        "--systems",
        "bic",
        "--nj",
        1,
        "system.bic_lambda=0.5",
        "num_speakers=reference",
    )
    assert "renamed" in Page(EXP / "report.html").text
