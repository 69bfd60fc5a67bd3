"""The names that ``seqeval.scheme`` has, for the ``scheme`` argument of the metrics."""

from typing import Final

IOB1: Final = "IOB1"
IOB2: Final = "IOB2"
IOE1: Final = "IOE1"
IOE2: Final = "IOE2"
IOBES: Final = "IOBES"
BILOU: Final = "BILOU"
