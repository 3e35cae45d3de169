"""The scorer against md-eval's saved answers, published figures, and slow literal forms."""

import csv
import doctest
import itertools
import json
import math
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from sail import intervals
from sail.errors import SailError
from sail.io.rttm import format_rttm
from sail.scoring import corpus
from sail.scoring.assignment import best_pairs
from sail.scoring.corpus import score
from sail.scoring.protocol import PROTOCOLS
from sail.scoring.scorer import Scorer
from sail.steps.cli import main
from sail.turns import Annotation, Turn, merged

REFERENCE = [Turn(0, 6, "ann"), Turn(5, 10, "bo")]
HYPOTHESIS = [Turn(1, 4, "x"), Turn(4, 12, "y")]


def times(result):
    return [result.scored_seconds, result.miss_seconds, result.false_alarm_seconds, result.confusion_seconds]


def random_turns(rng, speakers, count, grid=0.01):
    starts, lengths = rng.uniform(0, 20, count), rng.exponential(1.5, count)
    spans = (np.rint(np.column_stack([starts, starts + lengths]) / grid) * grid).round(3)
    return [Turn(start, end, f"s{rng.integers(speakers)}") for start, end in spans.tolist()]


def write_rttm(path, **recordings):
    path.write_text(format_rttm(recordings), "utf-8")
    return path


def test_a_case_worked_by_hand():
    result = score(REFERENCE, HYPOTHESIS, [(0, 12)])
    assert times(result) == [11, 2, 2, 1]
    assert result.der == pytest.approx(500 / 11)
    assert result.jer == pytest.approx(100 * (3 / 6 + 3 / 8) / 2)
    assert times(score(REFERENCE, HYPOTHESIS, [(0, 12)], skip_overlap=True)) == [9, 1, 2, 1]


def test_the_collar_is_taken_on_each_side_and_printed_so():
    result = score([(10, 20, "a")], [], [(0, 30)], collar=0.25)
    assert result.scored_seconds == 9.5
    assert str(result.protocol) == "fair (collar ±0.25 s, overlap scored)"


def test_the_example_in_the_docstring():
    assert doctest.testmod(corpus) == (0, 1)


def test_md_evals_edge_cases(shared):
    folder = shared / "data/scoring/md_eval/edge_cases"
    # Where md-eval has a defect or a trap, the right times are those of the clean case.
    mended = {
        "channel_mismatch": [10, 0, 0, 0],
        "uem_dotted_id": [5, 0, 0, 0],
        "quirk_overlap_leaks_past_uem": [6, 0, 0, 0],
        "quirk_trailing_nonlex": [10, 0, 8, 0],
        "quirk_trailing_noscore": [10, 0, 9, 0],
    }
    with (folder / "expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    found, expected = {}, {}
    for row in rows:
        case, options = row["case"], row["options"]
        uem = folder / f"{case}.uem" if row["has_uem"] == "1" else None
        files = folder / f"{case}.ref.rttm", folder / f"{case}.sys.rttm"
        result = score(*files, uem, 0.25 * ("-c" in options), "-1" in options)
        if row["fails"] == "1":
            assert math.isnan(result.der), case
        else:
            found[case] = times(result)
            saved = [float(row[name]) for name in ("scored_speaker", "missed", "falarm", "speaker_error")]
            expected[case] = mended.get(case, saved)
    assert len(found) > 25
    assert found == expected


@pytest.mark.parametrize("case", [1, 2, 3, 4, 6])
def test_sctks_own_cases(shared, case):
    stem = shared / f"data/scoring/md_eval/sctk/sd_test{case}"
    saved = stem.with_suffix(".output.saved").read_text().rpartition("Diarization for ALL")[2]
    expected = [float(n) for n in re.findall(r"SPEAKER (?:ERROR )?TIME = *([\d.]+)", saved)]
    files = (stem.with_suffix(suffix) for suffix in (".ref.rttm", ".sys.rttm", ".uem"))
    assert times(score(*files, skip_overlap=True)) == pytest.approx(expected, abs=0.0051)


@pytest.mark.parametrize(
    ("collar", "skip_overlap", "nist", "ami"),
    [
        (0, False, [684.91, 49.25, 118.61, 160.03], [923.43, 0, 29.57, 0]),
        (0.25, False, [449.33, 7.57, 35.51, 95.86], [663.72, 0, 21.92, 0]),
        (0.25, True, [438.37, 1.78, 35.51, 95.01], [559.04, 0, 15.60, 0]),
    ],
)
def test_md_evals_times_on_real_meetings(shared, collar, skip_overlap, nist, ami):
    files = (shared / f"data/scoring/nist_rt/VT_20051027-1400.{side}.rttm" for side in ("ref", "sys"))
    assert times(score(*files, None, collar, skip_overlap)) == pytest.approx(nist, abs=0.0051)
    names = "only_words/ES2004a.rttm", "word_and_vocalsounds/ES2004a.rttm", "uems/ES2004a.uem"
    result = score(*(shared / "data/formats/ami" / name for name in names), collar, skip_overlap)
    assert times(result) == pytest.approx(ami, abs=0.0051)
    assert f"{result.jer:.2f}" == "2.70"  # dscore's, which no collar changes


def test_pyannotes_published_figures_on_ami(shared):
    folder, ami = shared / "data/scoring/pyannote_3.1", shared / "data/formats/ami"
    result = score(ami / "only_words", folder / "ami_test.rttm", ami / "uems")
    published = dict(re.findall(r"^(\w+) +(\d+\.\d\d) ", (folder / "ami_test.eval").read_text(), re.M))
    ders = {name: f"{each.der:.2f}" for name, each in [*result.by_recording.items(), ("TOTAL", result)]}
    assert ders == published
    assert ders["TOTAL"] == "18.80"


def literal_jer(reference, hypothesis, end):
    """dscore's definition, frame by frame and map by map."""
    instants = np.arange(int(end / 0.01)) * 0.01

    def frames(turns):
        talks = {turn.speaker: np.zeros(len(instants), bool) for turn in turns}
        for start, stop, speaker in turns:
            talks[speaker] |= (start <= instants) & (instants < start + round(stop - start, 9))
        return [row for row in talks.values() if row.any()]

    truths, claims = frames(reference), frames(hypothesis)
    claims += [np.zeros(len(instants), bool)] * (len(truths) - len(claims))
    costs = [[1 - (truth & claim).sum() / (truth | claim).sum() for claim in claims] for truth in truths]
    maps = itertools.permutations(range(len(claims)), len(truths))
    return 100 * min(np.mean([row[column] for row, column in zip(costs, m, strict=True)]) for m in maps)


@pytest.mark.parametrize("seed", range(10))
def test_jer_is_its_literal_form(seed):
    rng = np.random.default_rng(seed)
    reference, hypothesis = random_turns(rng, 3, 12, 0.001), random_turns(rng, 1 + seed % 4, 15, 0.001)
    result = score(reference, hypothesis, [(0, 16)], collar=0.25, skip_overlap=True)
    assert result.jer == pytest.approx(literal_jer(reference, hypothesis, 16), abs=1e-4)


def test_total_jer_is_a_mean_over_speakers_and_not_over_recordings():
    three = [(0, 1, "a"), (1, 2, "b"), (2, 3, "c")]
    assert score({"one": [(0, 1, "a")], "three": three}, {"one": [], "three": three}).jer == 25


def test_the_assignment_is_as_good_as_scipys():
    rng = np.random.default_rng(0)
    for _ in range(300):
        shape = rng.integers(1, 9, 2)
        weights = rng.integers(0, 6, shape) * (rng.random(shape) < 0.6).astype(float)
        rows, columns = np.indices(shape).reshape(2, -1)
        picked = best_pairs(rows, columns, weights.ravel())
        assert len(set(rows[picked])) == len(set(columns[picked])) == len(picked)
        assert weights.ravel()[picked].sum() == weights[linear_sum_assignment(weights, maximize=True)].sum()


@pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)
def test_names_and_order_never_matter(protocol):
    rng = np.random.default_rng(1)
    for _ in range(30):
        scorer = Scorer(Annotation(tuple(random_turns(rng, 4, 10, 1.0))), None, protocol)
        hypothesis = random_turns(rng, 6, 10, 1.0)  # whole seconds make maps tie
        renamed = [Turn(start, end, str(9 - int(who[1]))) for start, end, who in reversed(hypothesis)]
        assert times(scorer.score(renamed)) == pytest.approx(times(scorer.score(hypothesis)))


def test_the_map_and_the_stretches_that_plots_show():
    scorer = Scorer(Annotation(tuple(REFERENCE)), intervals.union([0, 12]), PROTOCOLS["full"])
    assert scorer.speaker_map(HYPOTHESIS) == {"x": "ann", "y": "bo"}
    stretches = {kind: rows.tolist() for kind, rows in scorer.error_stretches(HYPOTHESIS).items()}
    assert stretches == {"miss": [[0, 1], [5, 6]], "false_alarm": [[10, 12]], "confusion": [[4, 5]]}


def test_the_table_has_a_row_for_each_recording():
    references = {"a": [(0, 10, "ann")], "b": [(0, 4, "bo")]}
    table = score(references, {"a": [(0, 9, "x")], "b": [(0, 1, "x")]}).table()
    assert table["der"].to_dict() == {"a": 10.0, "b": 75.0}


def test_files_folders_turns_and_mappings_score_alike(tmp_path):
    (tmp_path / "ref").mkdir()
    reference = write_rttm(tmp_path / "ref/a.RTTM", rec=REFERENCE)
    hypothesis = write_rttm(tmp_path / "hyp", rec=HYPOTHESIS)
    (tmp_path / "a.stm").write_text("rec 1 ann 0 6 hello\nrec 1 bo 5 10 <o,male> there\n")
    (tmp_path / "a.uem").write_text("rec 1 0 12\n")
    references = [str(reference), [reference, reference], reference.parent, tmp_path / "a.stm", REFERENCE]
    hypotheses = [hypothesis, {"rec": HYPOTHESIS}, [list(turn) for turn in HYPOTHESIS]]
    for arguments in itertools.product(references, hypotheses, [tmp_path, (0, 12), {"rec": [[0, 12]]}]):
        assert times(score(*arguments)) == [11, 2, 2, 1]


def test_recordings_missing_from_either_side_are_named(caplog):
    result = score(
        {"both": REFERENCE, "unanswered": REFERENCE},
        {"both": REFERENCE, "unasked": HYPOTHESIS},
        {"both": [(0, 10)]},
    )
    assert times(result) == [22, 11, 0, 0]
    assert result.not_in_hypothesis == result.not_in_uem == ("unanswered",)
    assert result.not_in_reference == ("unasked",)
    assert "so scored as all missed: unanswered" in caplog.text
    assert "so not scored: unasked" in caplog.text


def test_without_a_uem_the_scored_region_is_told():
    result = score([(2, 9.5, "a")], [(0, 20, "x")])
    assert result.der == 0
    assert "no UEM was given, so time is scored from 2 s to 9.5 s" in result.notes[0]


def test_channels_and_dots_in_ids_are_no_trap(tmp_path):
    (tmp_path / "ref").write_text("SPEAKER ES2004a.Mix 1 0 10 <NA> <NA> a <NA> <NA>\n")
    (tmp_path / "hyp").write_text("SPEAKER ES2004a.Mix 0 0 5 <NA> <NA> x <NA> <NA>\n")
    (tmp_path / "uem").write_text("ES2004a.Mix A 0 5\n")
    assert times(score(tmp_path / "ref", tmp_path / "hyp", tmp_path / "uem")) == [5, 0, 0, 0]


def test_two_versions_of_one_recording_are_not_pooled(tmp_path):
    files = [write_rttm(tmp_path / "a.rttm", rec=REFERENCE), write_rttm(tmp_path / "b.rttm", rec=HYPOTHESIS)]
    with pytest.raises(SailError, match=r"a\.rttm and .*b\.rttm both hold rec"):
        score(REFERENCE, files)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({"a": REFERENCE}, {"b": REFERENCE}), "none of the reference's recordings; it names b, not a"),
        (({"a": REFERENCE}, [], {"b": [(0, 1)]}), "the UEM: it has none of the reference's"),
        (({"a": REFERENCE, "b": REFERENCE}, HYPOTHESIS), "must say which it is about"),
        (({}, {}), "no speaker turns"),
        ((REFERENCE, [(0, 1)]), r"must be \(start, end, speaker\)"),
        ((REFERENCE, None), r"must be \(start, end, speaker\)"),
        ((REFERENCE, [(2, 1, "x")]), "a start and a later end"),
        ((REFERENCE, [(0, math.nan, "x")]), "a start and a later end"),
        ((REFERENCE, [], [(5, 1)]), r"\(start, end\) pairs"),
        ((REFERENCE, [], None, -1), "collar"),
        ((REFERENCE, [], None, math.nan), "collar"),
        (("absent.rttm", []), "absent.rttm: cannot read"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(SailError, match=message):
        score(*arguments)


def run_command(tmp_path, capsys, reference, *options):
    ref = write_rttm(tmp_path / "ref.rttm", rec=reference)
    hyp = write_rttm(tmp_path / "hyp.rttm", rec=HYPOTHESIS)
    assert main(["score", "--ref", str(ref), "--hyp", str(hyp), *options]) == 0
    return capsys.readouterr().out


def test_the_command_prints_a_table_or_json(tmp_path, capsys):
    lines = run_command(tmp_path, capsys, REFERENCE).splitlines()
    assert "full (no collar, overlap scored)" in lines[0]
    assert lines[2].split() == ["rec", "27.27", "18.18", "0.00", "9.09", "43.75", "11.00", "2/2"]
    assert lines[3].split()[:2] == ["TOTAL", "27.27"]
    printed = json.loads(run_command(tmp_path, capsys, REFERENCE, "--json"))
    figures = [printed[key] for key in ("der", "miss", "false_alarm", "confusion", "jer", "scored_seconds")]
    assert figures == pytest.approx([300 / 11, 200 / 11, 0, 100 / 11, 43.75, 11])
    assert printed["recordings"]["rec"]["der"] == printed["der"]


def test_the_command_prints_utf8_in_any_locale(tmp_path):
    file = write_rttm(tmp_path / "ref.rttm", réunion=REFERENCE)
    program = "import sys; from sail.steps.cli import main; sys.exit(main())"
    arguments = [sys.executable, "-c", program, "score", "--ref", file, "--hyp", file, "--collar", "0.25"]
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    printed = subprocess.run(arguments, env=ascii_only, capture_output=True, check=True).stdout.decode()
    assert "±0.25 s" in printed and "réunion" in printed


def test_with_nothing_left_to_score_the_der_is_undefined(tmp_path, capsys, caplog):
    brief = [Turn(1, 1.4, "a")]
    assert "undefined" in run_command(tmp_path, capsys, brief, "--collar=0.25")
    assert json.loads(run_command(tmp_path, capsys, brief, "--collar=0.25", "--json"))["der"] is None
    assert "the DER is undefined: rec" in caplog.text


@pytest.mark.parametrize("collar", [0, 0.25])
def test_pyannote_loads_our_rttm_and_agrees(tmp_path, collar):
    metrics = pytest.importorskip("pyannote.metrics.diarization")
    from pyannote.core import Segment, Timeline
    from pyannote.database.util import load_rttm

    rng = np.random.default_rng(2)
    reference = merged(random_turns(rng, 3, 15))
    hypothesis = merged([Turn(start + 0.3, end + 0.4, f"é{who}") for start, end, who in reference[1:]])
    files = write_rttm(tmp_path / "ref", réunion=reference), write_rttm(tmp_path / "hyp", réunion=hypothesis)
    metric = metrics.DiarizationErrorRate(collar=2 * collar)  # its collar is the whole width
    theirs = metric(*(load_rttm(file)["réunion"] for file in files), uem=Timeline([Segment(0, 30)]))
    assert score(*files, [(0, 30)], collar).der == pytest.approx(100 * theirs)
