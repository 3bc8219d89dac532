"""What can go wrong, each kind with the exit code that the command line gives it."""


class OrientError(Exception):
    """The base of every error that ocr-orient raises on purpose. Its text is one line."""

    exit_code = 1


class UsageError(OrientError, ValueError):
    """Options contradict each other, or do not fit the files."""

    exit_code = 2


class InputError(OrientError, ValueError):
    """An input is missing, damaged, too large or of the wrong type."""

    exit_code = 3


class PasswordError(InputError):
    """An encrypted PDF's password is missing or wrong."""

    exit_code = 4


class OutputError(OrientError):
    """An output cannot be written: no permission, a full disk, or it would replace an input."""

    exit_code = 5


class ModelError(OrientError):
    """A model folder is damaged, or does not fit this version."""

    exit_code = 6


class MissingExtraError(OrientError, ImportError):
    """An optional package or program is not installed. The text gives the install command."""

    exit_code = 7


class EngineError(OrientError, RuntimeError):
    """An OCR engine or a model endpoint failed, or cannot do what was asked."""

    exit_code = 9


class SignedError(OrientError):
    """A PDF has pages to correct, but correcting them would break its digital signature."""

    exit_code = 8
