"""What release 0.1.0 stored still opens. tests/data/work_v1 is its work folder, without the largest files."""

import csv
import shutil
from pathlib import Path

import pytest

from sail.config import SystemConfig, with_tuned
from sail.steps.recipe import recipe_folder

SAMPLE = Path(__file__).parents[1] / "data/work_v1"
EXP = Path("exp/custom")


@pytest.fixture
def released(cli, tmp_path):
    """The work folder beside its corpus. Gives each file's content."""
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    for name, who in (("train", "john"), ("test", "cori")):
        Path("corpus", name).mkdir(parents=True)
        shutil.copy(recipe_folder("demo") / f"voices/{who}/1.opus", f"corpus/{name}/{who}.opus")
        Path(f"corpus/{name}/{who}.rttm").write_text(f"SPEAKER {who} 1 0 15 <NA> <NA> {who} <NA> <NA>\n")
    return files


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_tuned_yaml_gives_its_value():
    config = with_tuned(SystemConfig.load("bic"), SAMPLE / EXP / "bic/tuned.yaml")
    assert config.settings["system.bic_lambda"] == 50


def test_a_run_goes_on_in_the_work_folder_and_loses_nothing(released, cli):
    edited = EXP / "bic/test/hyp.rttm"
    edited.write_text("corrected by hand\n")
    ended = cli("run", "--corpus", "custom", "--systems", "bic", "--nj", 1, "system.bic_lambda=50")
    assert ended.status == 0, ended.err
    assert [path.read_text() for path in Path().rglob("*.~*")] == ["corrected by hand\n"]
    for path, content in released.items():
        if "store" in path.parts or path.name in ("sweep.csv", "ref.rttm", "corpus_dirs.json"):
            assert path.read_bytes() == content, path

    old, new = table(SAMPLE / EXP / "results.csv"), table(EXP / "results.csv")
    assert list(new[0])[: len(old[0])] == list(old[0])
    same = old[0].keys() - {"tuned_on", "md_eval", "version", "config_hash", "reference_hash"}
    assert [{key: row[key] for key in same} for row in new] == [
        {key: row[key] for key in same} for row in old
    ]


def test_a_sweep_keeps_its_columns_and_figures(released, cli):
    assert cli("sweep", "--corpus", "custom", "--nj", 1, "system=bic", "system.bic_lambda=1,9").status == 0
    old, new = table(SAMPLE / EXP / "sweep.csv"), table(EXP / "sweep.csv")
    assert [column for column in new[0] if column in old[0]] == list(old[0])
    assert [(row["der"], row["best"]) for row in new] == [(row["der"], row["best"]) for row in old]
    assert (EXP / "results.csv").read_bytes() == released[EXP / "results.csv"]
