"""Which files of a folder are recordings. A file that is named by itself is decoded whatever its suffix."""

from pathlib import Path

# Best first: where a recording is there in two formats, a lossless one is taken.
AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".sph", ".w64", ".aiff", ".aif", ".au", ".caf", ".wv", ".ape"),
    *(".opus", ".ogg", ".oga", ".m4a", ".m4b", ".mp3", ".mp2", ".aac", ".ac3", ".wma", ".amr"),
    *(".mka", ".mkv", ".mp4", ".m4v", ".webm", ".mov", ".avi", ".wmv", ".flv", ".3gp", ".ogv"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".mxf"),
)


def is_audio(path: Path) -> bool:
    return path.suffix.casefold() in AUDIO_SUFFIXES
