"""The scorer against NIST's script itself, where it is installed."""

import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from sail import intervals, turns
from sail.errors import SailError
from sail.io.rttm import format_rttm, read_rttm
from sail.io.uem import format_uem, read_uem
from sail.scoring import md_eval
from sail.scoring.corpus import score
from sail.scoring.md_eval import disagreements, find_md_eval, run_md_eval
from sail.scoring.protocol import PROTOCOLS, Protocol
from sail.scoring.scorer import Scorer, score_recording
from sail.turns import Annotation, Mark, Turn

EVERY_PROTOCOL = pytest.mark.parametrize(
    "protocol", [*PROTOCOLS.values(), Protocol("custom", 0.0, True)], ids=lambda protocol: protocol.name
)
TALK = Annotation((Turn(0, 6, "ann"), Turn(5, 10, "Ann")))
GUESS = [Turn(1, 4, "x"), Turn(4, 12, "y")]


@pytest.fixture(scope="module")
def script():
    return find_md_eval(None) or pytest.skip("md-eval.pl is not installed (Debian's sctk has it)")


def spans(rng, count, mean, decimals):
    starts = rng.uniform(0, 40, count)
    return np.column_stack([starts, starts + rng.exponential(mean, count)]).round(decimals).tolist()


def random_turns(rng, most, decimals):
    speakers = rng.integers(1, 6)
    return [Turn(*span, f"s{rng.integers(speakers)}") for span in spans(rng, rng.integers(most), 3, decimals)]


def both(script, references, hypotheses, uems, protocol):
    ours = {
        name: score_recording(reference, hypotheses.get(name, ()), uems.get(name), protocol)
        for name, reference in references.items()
    }
    return ours, run_md_eval(script, references, hypotheses, uems, protocol)


@EVERY_PROTOCOL
def test_plain_md_eval_gives_our_times_from_our_files(script, tmp_path, protocol):
    """No aliases and no allowance for ties: the script as a user runs it."""
    rng = np.random.default_rng(0)
    names = [f"rec{number}" for number in range(60)]
    references = {name: turns.merged([*random_turns(rng, 20, 4), Turn(41, 60, "s0")]) for name in names}
    (tmp_path / "ref").write_text(format_rttm(references))
    (tmp_path / "hyp").write_text(format_rttm({n: turns.merged(random_turns(rng, 20, 4)) for n in names}))
    (tmp_path / "uem").write_text(
        format_uem({name: intervals.union([*spans(rng, 3, 10, 4), (38, 70)]) for name in names[::2]})
    )
    options = ["-af", "-c", str(protocol.collar), *["-1"] * protocol.skip_overlap]
    command = ["perl", script, *options, "-r", "ref", "-s", "hyp", "-u", "uem"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    theirs = [float(number) for number in re.findall(r"SPEAKER (?:ERROR )?TIME = *([\d.]+)", printed)]
    result = score(
        *(tmp_path / name for name in ("ref", "hyp", "uem")), protocol.collar, protocol.skip_overlap
    )
    ours = [
        (each.scored_seconds, each.miss_seconds, each.false_alarm_seconds, each.confusion_seconds)
        for each in [*result.by_recording.values(), result]
    ]
    assert np.ravel(ours) == pytest.approx(theirs, abs=0.0051)


def untidy_corpus(rng, size):
    """Self-overlap, empty turns, marks, ties and, on a coarse grid, edges that coincide."""
    references, hypotheses, uems = {}, {}, {}
    for number in range(size):
        name, decimals = f"CALL.{number}", number % 4
        kinds = ["NOSCORE", "NON-LEX", "LEXEME", "SEGMENT"] * (number % 3 == 0)
        marks = [Mark(*span, kind) for kind in kinds for span in spans(rng, rng.integers(4), 1, decimals)]
        references[name] = Annotation((*random_turns(rng, 15, decimals), Turn(60, 65, "s0")), tuple(marks))
        hypotheses[name] = random_turns(rng, 15, decimals)
        uems[name] = intervals.union([*spans(rng, 3, 10, decimals), (62, 63)]) if number % 5 else None
    return references, hypotheses, uems


@EVERY_PROTOCOL
def test_agreement_on_untidy_random_pairs(script, protocol):
    ours, theirs = both(script, *untidy_corpus(np.random.default_rng(1), 120), protocol)
    assert theirs.by_recording.keys() == ours.keys()
    assert disagreements(ours, theirs) == []


@pytest.mark.parametrize("name", ["full", "forgiving"])
def test_agreement_on_every_edge_case_quirks_included(script, shared, name):
    references, hypotheses, uems = {}, {}, {}
    for file in sorted((shared / "data/scoring").rglob("*.ref.rttm")):
        uem = file.with_name(file.name.replace(".ref.rttm", ".uem"))
        answers = read_rttm(file.with_name(file.name.replace(".ref.", ".sys.")))
        for recording, reference in read_rttm(file).items():
            key = f"{file.stem}/{recording}"
            references[key], hypotheses[key] = reference, answers.get(recording, Annotation()).turns
            uems[key] = read_uem(uem).get(recording) if uem.exists() else None
    ours, theirs = both(script, references, hypotheses, uems, PROTOCOLS[name])
    assert theirs.total.scored_seconds > 500
    assert disagreements(ours, theirs) == []


def test_a_disagreement_is_named(script):
    ours, theirs = both(script, {"é.1": TALK}, {"é.1": GUESS}, {}, PROTOCOLS["full"])
    wrong = {"é.1": replace(ours["é.1"], miss_seconds=2.02)}
    assert disagreements(wrong, theirs) == [
        "é.1: missed speaker time is 2.02 s; md-eval has 2.00 s",
        "all recordings: missed speaker time is 2.02 s; md-eval has 2.00 s",
    ]


def test_the_output_has_real_names_and_is_the_same_each_time(script):
    arguments = script, *untidy_corpus(np.random.default_rng(2), 8), PROTOCOLS["fair"]
    output = run_md_eval(*arguments).output
    assert output == run_md_eval(*arguments).output
    assert "f=CALL.7 ***" in output
    assert not re.search(r"alias\d|run on|\.rttm", output)


def test_only_a_tie_excuses_another_speaker_map(script):
    reference = Annotation((Turn(0, 10, "a"),))
    in_collar, inside = Turn(0, 2, "x"), Turn(4, 6, "y")
    hypotheses = {"one": [in_collar, inside], "two": [in_collar._replace(speaker="z"), inside]}
    ours, theirs = both(script, dict.fromkeys(hypotheses, reference), hypotheses, {}, PROTOCOLS["fair"])
    assert disagreements(ours, theirs) == []
    scorer = Scorer(reference, None, PROTOCOLS["fair"])
    assert scorer.cost_of_tie([in_collar, inside], {"x": "a"}) == 0.25
    assert scorer.cost_of_tie([in_collar._replace(end=1.9), inside], {"x": "a"}) == 0


def test_recordings_with_no_scored_speech(script):
    whole = intervals.union([0, 20])
    references = {"talk": TALK, "silent": Annotation(), "no region": TALK}
    uems = {"talk": whole, "silent": whole, "no region": intervals.union([])}
    ours, theirs = both(script, references, dict.fromkeys(references, GUESS), uems, PROTOCOLS["full"])
    assert theirs.total.false_alarm_seconds == 2 + 11
    assert disagreements(ours, theirs) == []

    silent, theirs = both(script, {"silent": Annotation()}, {"silent": GUESS}, uems, PROTOCOLS["full"])
    assert "undefined" in theirs.output
    assert disagreements(silent, theirs) == []
    assert disagreements(ours, theirs) == ["md-eval scores no speech, and we score 11.00 s"]


@pytest.mark.parametrize(("text", "message"), [("die 'broken'", "status 255: broken"), ("print 1", "NIST's")])
def test_a_script_that_fails_or_is_another_is_an_error(script, tmp_path, text, message):
    (tmp_path / "other.pl").write_text(text)
    with pytest.raises(SailError, match=message):
        run_md_eval(find_md_eval(tmp_path / "other.pl"), {"a": TALK}, {}, {}, PROTOCOLS["full"])


def test_a_script_that_is_not_there_is_an_error(tmp_path):
    with pytest.raises(SailError, match=r"md-eval\.pl: no such file"):
        find_md_eval(tmp_path / "md-eval.pl")


def test_a_word_whose_middle_is_the_edge_of_a_region_does_not_hang_it(script, monkeypatch):
    monkeypatch.setattr(md_eval, "_SECONDS_TO_START", 20)
    reference = Annotation(
        (Turn(2.6, 7.9, "a"), Turn(4.8, 8.3, "b"), Turn(9.4, 13, "a")), (Mark(7, 9.6, "LEXEME"),)
    )
    assert disagreements(*both(script, {"r": reference}, {"r": GUESS}, {}, Protocol("custom", 0, True))) == []


def test_a_script_that_never_ends_is_stopped(script, tmp_path, monkeypatch):
    monkeypatch.setattr(md_eval, "_SECONDS_TO_START", 0.1)
    (tmp_path / "endless.pl").write_text("sleep 60")
    with pytest.raises(SailError, match="had not ended"):
        run_md_eval(tmp_path / "endless.pl", {"a": TALK}, {}, {}, PROTOCOLS["full"])
