"""The GMM-KL paper's pictures: the front end's steps, how accents differ, their PCA and their confusions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sail.arrays import Floats, Ints
from sail.features.filterbank import PCM_SCALE
from sail.features.frames import FRAME_RATE, HOP
from sail.features.mfcc import Mfcc
from sail.io.audio import SAMPLE_RATE
from sail.pca import Pca
from sail.plots.figures import label, new_figure
from sail.plots.palette import ERRORS, INK, speaker_colour
from sail.settings import shipped

_MARKERS = "o^sDvP"
_KILOHERTZ = "frequency (kHz)"


class Example(NamedTuple):
    title: str
    samples: Floats
    frames: Floats  # of the same seconds, as the classifiers get them


def front_end_figure(front_end: Mfcc, example: Example) -> Figure:
    """Figures 2 to 5: each step from samples to MFCCs, those within a frame shown on a vowel."""
    samples, log_mel = example.samples, front_end(example.samples)[0]
    vowel = int(log_mel[:, : front_end.num_mel_bins // 2].mean(axis=1).argmax())
    frame = samples[vowel * HOP :][: front_end.frame_length]
    centred = frame - frame.mean()
    emphasised = centred - front_end.preemphasis * np.append(centred[0], centred[:-1])
    periodogram = front_end.spectra(frame)[0][:, 0] / PCM_SCALE**2 / len(frame)  # eq. 4
    milliseconds = np.arange(len(frame)) * 1000 / SAMPLE_RATE
    kilohertz = np.fft.rfftfreq(front_end.fft_size, 1000 / SAMPLE_RATE)

    figure = new_figure(11, 9.5)
    figure.suptitle(f"From audio to MFCCs: {label(example.title)}")
    wave, cut, boost, window, power, bank, mel, cepstra = figure.subplots(4, 2).flat
    _waveform(wave, samples, INK)
    wave.axvline(vowel / FRAME_RATE, color=ERRORS["confusion"], linewidth=1)
    wave.set_title("1. Audio; the line marks the frame of steps 2 to 5")
    for axes, values, title in (
        (cut, frame, f"2. One frame of {front_end.frame_length_ms:g} ms"),
        (boost, emphasised, f"3. Pre-emphasis ({front_end.preemphasis:g})"),
        (window, emphasised * front_end.taper, f"4. {front_end.window.capitalize()} window"),
    ):
        axes.plot(milliseconds, values, color=INK, linewidth=0.8)
        axes.set(title=title, xlabel="time (ms)", ylabel="amplitude")
    power.plot(kilohertz, 10 * np.log10(periodogram + 1e-16), color=INK, linewidth=0.8)
    power.set(title="5. Periodogram (eq. 4)", xlabel=_KILOHERTZ, ylabel="power (dB)")
    bank.plot(kilohertz, front_end.mel_weights, color=INK, linewidth=0.6)
    bank.set(title=f"6. {front_end.num_mel_bins} mel filters (eq. 5)", xlabel=_KILOHERTZ, ylabel="weight")
    figure.colorbar(mel.imshow(log_mel.T, cmap="magma", **_over_time(log_mel)), label="ln energy")
    mel.set(title="7. Log filter energies", xlabel="time (s)", ylabel="filter")
    coefficients = log_mel @ front_end.cosines
    reach = float(np.percentile(np.abs(coefficients), 99))
    image = cepstra.imshow(coefficients.T, cmap="RdBu_r", vmin=-reach, vmax=reach, **_over_time(coefficients))
    figure.colorbar(image, label="value")
    cepstra.set(title="8. Their DCT: MFCCs from c1 on", xlabel="time (s)", ylabel="coefficient")
    for axes in (mel, cepstra):
        axes.grid(False)
    return figure


def differences_figure(
    examples: Sequence[Example], means: Floats, labels: Ints, names: Sequence[str]
) -> Figure:
    """Figures 7 to 9: a speaker of each accent, and below them every accent's mean of each coefficient."""
    figure = new_figure(11, 1.9 * len(examples) + 3.2)
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=[1.9 * len(examples), 3.2]).flat
    rows = above.subplots(len(examples), 2, squeeze=False)
    for number, (example, (wave, cepstra)) in enumerate(zip(examples, rows, strict=True)):
        _waveform(wave, example.samples, _colour(number))
        wave.set_title(label(example.title))
        frames = example.frames
        image = cepstra.imshow(frames.T, cmap="RdBu_r", vmin=-3, vmax=3, **_over_time(frames))
        cepstra.set(title="its MFCCs", xlabel="time (s)", ylabel="coefficient")
        cepstra.grid(False)
        above.colorbar(image, label="standard deviations")
    axes = below.subplots()
    scaled = (means - means.mean(axis=0)) / np.maximum(means.std(axis=0), 1e-9)
    for number in range(len(names)):
        own = scaled[labels == number]
        places = np.arange(1, means.shape[1] + 1) + 0.6 * ((number + 0.5) / len(names) - 0.5)
        margins = 2 * own.std(axis=0, ddof=int(len(own) > 1)) / np.sqrt(len(own))
        axes.errorbar(
            places, own.mean(axis=0), margins, fmt=_marker(number), ms=4, lw=1, color=_colour(number)
        )
    axes.axhline(0, color=INK, linewidth=0.6)
    axes.legend(axes.containers, map(label, names), loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(xlabel="coefficient", ylabel="standard deviations of speakers")
    axes.set_title(
        "Mean MFCCs of each accent's speakers, ± 2 standard errors; microphones count in these too"
    )
    return figure


def pca_figure(views: Mapping[str, Floats], labels: Ints, names: Sequence[str]) -> Figure:
    """Figure 6: a point a speaker, for each of some kinds of vector. The PCA does not see the labels."""
    figure = new_figure(11, 5)
    panels = figure.subplots(1, len(views), squeeze=False).flat
    for axes, (title, vectors) in zip(panels, views.items(), strict=True):
        centre, directions = shipped(Pca)(vectors, 2)
        points = (vectors - centre) @ directions
        shares = 100 * points.var(axis=0) / max(vectors.var(axis=0).sum(), 1e-12)
        for number in range(len(names)):
            own = points[labels == number]
            axes.scatter(own[:, 0], own[:, -1], 24, _colour(number), marker=_marker(number), alpha=0.8)
        axes.set(title=title, xlabel=f"first component ({shares[0]:.0f}% of the variance)")
        axes.set_ylabel(f"second component ({shares[-1]:.0f}%)")
    entries = [f"{label(name)} ({count})" for name, count in zip(names, np.bincount(labels), strict=True)]
    figure.legend(axes.collections, entries, loc="outside lower center", ncols=min(len(names), 6))
    return figure


def confusion_figure(matrices: dict[str, list[list[float]]], classes: list[str]) -> Figure:
    """Figure 10: for each system, the share of each true accent's recordings that got each answer."""
    side = 2.4 + 0.6 * len(classes)
    figure = new_figure(side * len(matrices), side)
    panels = figure.subplots(1, len(matrices), squeeze=False).flat
    for axes, (system, matrix) in zip(panels, matrices.items(), strict=True):
        counts = np.array(matrix)
        shares = 100 * counts / counts.sum(axis=1, keepdims=True)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
        for (row, column), share in np.ndenumerate(shares):
            text, colour = f"{share:.0f}%\n({counts[row, column]:.1f})", "white" if share > 55 else INK
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=9)
        names = list(map(label, classes))
        axes.set_xticks(range(len(names)), names, rotation=45 * (len(names) > 3))
        axes.set_yticks(range(len(names)), names)
        axes.set(title=system, xlabel="answer", ylabel="true accent")
        axes.grid(False)
    return figure


def _waveform(axes: Axes, samples: Floats, colour: str) -> None:
    axes.plot(np.arange(len(samples)) / SAMPLE_RATE, samples, color=colour, linewidth=0.4)
    axes.set(xlabel="time (s)", ylabel="amplitude", xlim=(0, len(samples) / SAMPLE_RATE))


def _over_time(frames: Floats) -> dict[str, Any]:
    extent = (0, len(frames) / FRAME_RATE, 0.5, frames.shape[1] + 0.5)
    return {"origin": "lower", "aspect": "auto", "extent": extent, "interpolation": "nearest"}


def _colour(number: int) -> str:
    return [*ERRORS.values()][number] if number < len(ERRORS) else speaker_colour(number - len(ERRORS))


def _marker(number: int) -> str:
    return _MARKERS[number % len(_MARKERS)]
