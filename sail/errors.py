"""The exceptions that users are meant to see."""


class SailError(Exception):
    """Bad input or a bad setting. The message names the file or option, and the cause."""


class OutputError(SailError):
    """A result could not be written. Unlike one bad recording, this ends a batch: the rest would fail too."""


class Cancelled(SailError):
    """A progress callback returned False."""
