"""The pictures that are drawn from the recordings themselves."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sail.accents.classifier import Utterance
from sail.activity.clear_speech import clear_speech
from sail.arrays import Floats, Ints
from sail.config import SystemConfig
from sail.features.frames import FRAME_RATE
from sail.io.audio import AudioFile, Excerpt, read_samples
from sail.settings import instantiate

from ..cache.features import FrontEnd
from ..cache.fingerprints import code_digest, part_digest
from ..cache.pictures import StoredPicture
from ..cache.store import Cache
from ..corpus.entries import Entry
from .stored import Material

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sail.plots.accents import Example

_SHOWN_SECONDS = 4


class CorpusPicture(StoredPicture):
    """`subject` is the name of the method that draws it."""

    def __init__(
        self, subject: str, entries: Sequence[Entry], accents: list[str], front_end: FrontEnd
    ) -> None:
        self.material = Material(entries, accents, front_end)
        self.accents, self.front_end = accents, front_end
        self.density = SystemConfig.load("gmm", "classifier").parts()["classifier"]
        code = [code_digest(__name__), part_digest(self.density)]
        super().__init__(
            f"sail.plots.accents.{subject}_figure", material=self.material.key, of=accents, code=code
        )
        self.subject = subject

    def draw(self, cache: Cache) -> "Figure":
        figure: Figure = getattr(self, f"_{self.subject}")(cache)
        return figure

    def _front_end(self, cache: Cache) -> "Figure":
        from sail.plots.accents import front_end_figure

        return front_end_figure(instantiate(self.front_end.part), self._example(cache, 0))

    def _differences(self, cache: Cache) -> "Figure":
        from sail.plots.accents import differences_figure

        examples = [self._example(cache, label) for label in range(len(self.accents))]
        return differences_figure(examples, self._mean_cepstra(cache), self._speaker_labels, self.accents)

    def _pca(self, cache: Cache) -> "Figure":
        from sail.plots.accents import pca_figure

        classifier, utterances = instantiate(self.density), self.material.utterances(cache)
        mixture = classifier.mixture(utterances, min(classifier.coefficients))
        views = {
            "PCA of mean MFCCs": self._mean_cepstra(cache),
            "PCA of GMM density vectors": self._by_speaker(classifier.vectors(mixture, utterances)),
        }
        return pca_figure(views, self._speaker_labels, self.accents)

    def _example(self, cache: Cache, label: int) -> "Example":
        """The first seconds of speech of the accent's first recording."""
        from sail.plots.accents import Example

        stored = self.material.speech[int((self.material.truth.labels == label).argmax())].features
        features = cache.get(stored)
        start = int(clear_speech(features.log_energy).argmax()) / FRAME_RATE
        assert isinstance(stored.audio, AudioFile)
        samples = read_samples(Excerpt(stored.audio, start, start + _SHOWN_SECONDS))
        frames = Utterance.of(features).frames[: _SHOWN_SECONDS * FRAME_RATE]
        return Example(f"{self.accents[label]}, {stored.id}", samples, frames)

    def _mean_cepstra(self, cache: Cache) -> Floats:
        each = (cache.get(speech.features) for speech in self.material.speech)
        return self._by_speaker(
            np.array([one.frames[clear_speech(one.log_energy)].mean(axis=0) for one in each])
        )

    def _by_speaker(self, vectors: Floats) -> Floats:
        speakers = self.material.truth.speakers
        sums = np.zeros((speakers.max() + 1, vectors.shape[1]))
        np.add.at(sums, speakers, vectors)
        return np.asarray(sums / np.bincount(speakers)[:, None])

    @property
    def _speaker_labels(self) -> Ints:
        labels, speakers = self.material.truth
        return labels[np.unique(speakers, return_index=True)[1]]
