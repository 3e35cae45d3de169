"""Writing samples in the formats that people's files come in."""

from fractions import Fraction

import av
import numpy as np


def write_media(path, samples, codec="pcm_s16le", rate=16000, video=False, options=None):
    """`samples` are at 16 kHz, as one axis or (channels, samples); the file has them at `rate`."""
    planes = np.ascontiguousarray(np.atleast_2d(samples), np.float32)
    layout = ["mono", "stereo"][len(planes) - 1]
    with av.open(str(path), "w") as container:
        picture = container.add_stream("mpeg4", 25, width=32, height=32) if video else None
        stream = container.add_stream(codec, rate, layout=layout, options=options)
        if codec in ("aac", "wmav2"):  # WMA has no default, and at too high a rate AAC searches for ever
            stream.codec_context.bit_rate = 2 * rate
        container.start_encoding()
        if picture:
            container.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
            container.mux(picture.encode(None))
        if planes.size:
            frame = av.AudioFrame.from_ndarray(planes, format="fltp", layout=layout)
            frame.sample_rate, frame.pts = 16000, 0
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def write_tracks(path, tracks, codec="flac", rate=16000, picture_at=None, retime=None, options=None):
    """A file with several `tracks`, each a dict of `samples` and maybe `language` and `disposition`.

    `picture_at` adds a video that starts at that second. `retime` maps the second of each audio packet to its
    new second, or to None to drop it.
    """
    with av.open(str(path), "w", options=options) as container:
        packets = []
        if picture_at is not None:
            video_codec = {".webm": "libvpx", ".flv": "flv"}.get(path.suffix, "mpeg4")
            picture = container.add_stream(video_codec, 25, width=32, height=32)
        streams = [container.add_stream(codec, rate, layout=_layout(track["samples"])) for track in tracks]
        for stream, track in zip(streams, tracks, strict=True):
            stream.metadata["language"] = track.get("language", "und")
            stream.disposition = track.get("disposition", 0)
            stream.codec_context.bit_rate = 32000
        container.start_encoding()
        for number in range(0 if picture_at is None else 50):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            frame.pts = round(picture_at * 25) + number
            packets += picture.encode(frame) + (picture.encode(None) if number == 49 else [])
        for stream, track in zip(streams, tracks, strict=True):
            for packet in _encoded(stream, track["samples"]):
                second = float(packet.pts * packet.time_base)
                if (second := retime(second) if retime else second) is not None:
                    packet.pts = packet.dts = round(second / packet.time_base)
                    packets.append(packet)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _layout(samples):
    return {1: "mono", 2: "stereo", 6: "5.1"}[len(np.atleast_2d(samples))]


def _encoded(stream, samples):
    planes = np.atleast_2d(samples).astype(np.float32)
    for start in range(0, planes.shape[1], 320):
        piece = np.ascontiguousarray(planes[:, start : start + 320])
        frame = av.AudioFrame.from_ndarray(piece, format="fltp", layout=_layout(samples))
        frame.sample_rate, frame.pts, frame.time_base = 16000, start, Fraction(1, 16000)
        yield from stream.encode(frame)
    yield from stream.encode(None)


def babble(seconds, seed=0):
    """Bursts of noise with pauses between them, as long as syllables. No two parts are alike."""
    random = np.random.default_rng(seed)
    lengths = random.integers(1000, 5000, int(seconds * 16) + 1)
    levels = random.uniform(0.03, 0.15, len(lengths)) * (random.random(len(lengths)) < 0.6)
    noise = np.convolve(random.normal(size=int(seconds * 16000)), np.hanning(6) / 1.4, "same")
    return (noise * np.repeat(levels, lengths)[: len(noise)]).astype(np.float32)


def second_of(piece, samples):
    """Where `piece` is in `samples`."""
    size = 1 << len(samples).bit_length()
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(piece, size).conj()).argmax() / 16000
