"""The exceptions and warnings. A file that cannot be opened raises a plain ``OSError``."""


class ChunkwrightError(Exception):
    """The base of this package's exceptions."""


class InputError(ChunkwrightError, ValueError):
    """Bad data in an argument. ``sentence`` and ``token`` count from 0, or are ``None``."""

    def __init__(self, message: str, sentence: int | None = None, token: int | None = None) -> None:
        super().__init__(message)
        self.sentence = sentence
        self.token = token


class InputTypeError(InputError, TypeError):
    """A sentence, token, label or feature of the wrong type."""


class CorpusError(ChunkwrightError, ValueError):
    """A corpus error. ``line`` counts from 1; ``option`` is the argument that resolves it."""

    def __init__(self, message: str, line: int | None = None, option: str | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.option = option


class ModelError(ChunkwrightError, ValueError):
    """A model, rule file or pickle that is corrupt, truncated, newer or of another format."""


class CorpusWarning(UserWarning):
    """A file was read, but its layout or labels may have been misinterpreted."""
