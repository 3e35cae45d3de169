"""Systems from YAML files: ours, and a user's own."""

import dataclasses
import pkgutil
import sys

import numpy as np
import pytest

from sail import SailError, Turn
from sail.config import SystemConfig, with_tuned
from sail.io.audio import AudioArray
from sail.settings import part_defaults
from sail.system import SpeakerBounds, SystemInput, run_system
from sail.system_files import choices

SECOND = SystemInput("second", AudioArray(np.zeros(8000), 8000), np.array([[0, 0.5]]), SpeakerBounds(2, 3))


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Writes a system's file, with a module beside it."""
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(text, code="", folder="mine"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "own_module.py").write_text(code)
        (tmp_path / folder / "my system.yaml").write_text(text, encoding="utf-8-sig")
        return SystemConfig.load(tmp_path / folder / "my system.yaml")

    yield write
    sys.modules.pop("own_module", None)


def test_every_default_belongs_to_a_field():
    for name, defaults in part_defaults().items():
        assert defaults.keys() <= {field.name for field in dataclasses.fields(pkgutil.resolve_name(name))}, (
            name
        )


@pytest.mark.parametrize("name", choices("system"))
def test_every_number_reaches_the_parts(name):
    config = SystemConfig.load(name)
    numbers = {key: value for key, value in config.settings.items() if type(value) in (int, float)}
    assert any(key.count(".") > 2 for key in numbers)
    if not config.models:  # the networks' settings have no prefix; such a system accepts and ignores them
        numbers = {key: value for key, value in numbers.items() if "." in key}
    for key, value in numbers.items():
        assert config.updated({key: value * 2 or 1}).parts() != config.parts(), key
    assert config == SystemConfig.load(name)


def test_a_nested_setting_is_built_and_checked():
    key = "system.parts.segmenter.sections.seconds"
    assert SystemConfig.load("sail").updated({key: 60}).build().segmenter.sections.seconds == 60
    with pytest.raises(SailError, match=r"seconds is -1\.0; it must be at least 10"):
        SystemConfig.load("sail").updated({key: -1}).build()
    with pytest.raises(SailError, match=f"choose from {key}"):
        SystemConfig.load("sail").updated({key.removesuffix("s"): 1})


def test_a_class_gets_its_keywords_and_the_recording(own):
    code = """
class Echo:
    def __init__(self, scale, names):
        self.scale, self.names = scale, names
    def __call__(self, r):
        told = f"{r.id} {r.path} {len(r.samples())} {r.min_speakers} {r.max_speakers}"
        return [(r.speech[0, 1], r.duration, told), (0, self.scale, self.names["first"])]
"""
    config = own("_target_: own_module.Echo\nscale: 1e-1\nnames: {first: ann}", code)
    assert (config.name, config.is_cascade) == ("my_system", False)
    turns = run_system(config.updated({"system.names.first": "bo"}).build(), SECOND)
    assert turns == [Turn(0, 0.1, "bo"), Turn(0.5, 1, "second_None_16000_2_3")]


@pytest.mark.parametrize("result", [None, [(2, 1, "a")], [(0, np.nan, "a")], [(0, 1)], [(0, 1, " ")], "ann"])
def test_turns_that_are_none_are_refused(result):
    with pytest.raises(SailError, match=r"second: .*return"):
        run_system(lambda _: result, SECOND)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "not a YAML file"),
        ("- a", "name: value"),
        ("eta: 1", "needs a `_target_`"),
        ("_target_: own_module.Absent", "Absent"),
        ("_target_: no_such_module.Thing", "no_such_module"),
        ("_target_: fractions.Fraction", "__call__"),
        ("base: sail\nparts: {stop: {threshold: '${etta}'}}", "etta"),
        ("base: sail\nparts: {stop: {treshold: 1}}", "treshold"),
        (
            "base: sail\n"
            "parts: {clusterer: {_target_: sail.clustering.gmm_kl.KlClusterer, prior_seconds: 1}}",
            "embedder",
        ),
        ("base: neural\nmodels: {embedding: absent.onnx}", "absent.onnx"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(own, text, cause):
    with pytest.raises(SailError, match=f"my system.yaml: .*{cause}"):
        own(text).build()


def test_two_modules_of_one_name_are_not_mistaken_for_each_other(own):
    text, code = "_target_: own_module.make", "def make(): return print"
    own(text, code, "first").build()
    with pytest.raises(SailError, match="same name"):
        own(text, code, "second").build()


def test_a_file_names_its_own_model(own, tmp_path):
    config = own("base: neural\nmodels: {embedding: own_module.py}")
    given = dict.fromkeys(("segmentation", "embedding"), tmp_path / "mine/my system.yaml")
    assert [file.name for file in config.locate_models(given).values()] == ["my system.yaml", "own_module.py"]


def test_tuned_values_apply_to_their_own_system_only(tmp_path):
    (path := tmp_path / "tuned.yaml").write_text(
        "format: 1\nsystem: sail\neta: 0.11\ntuned_on: train\nder: 9.5\n"
    )
    assert with_tuned(SystemConfig.load("sail"), path).build().stop.threshold == 0.11
    with pytest.raises(SailError, match="tuned for the system sail, not for bic"):
        with_tuned(SystemConfig.load("bic"), path)
