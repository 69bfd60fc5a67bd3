"""Rows of a Hugging Face ``Dataset``, a data frame or a list of dicts, as JSON Lines.

The reader of files then finds the fields of tokens, tags, text and spans. Neither library is
imported.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

from ._annotations import is_missing
from .errors import InputError


def is_table(value: object) -> bool:
    """Whether ``value`` is a ``Dataset``, a ``DatasetDict`` or a data frame."""
    if isinstance(value, Mapping):
        return bool(value) and all(hasattr(split, "features") for split in value.values())
    return hasattr(value, "columns") or (hasattr(value, "features") and not _is_column(value))


def _is_column(value: object) -> bool:
    return hasattr(value, "features") and hasattr(value, "column_name")


def name_class_labels(items: Any) -> Any:
    """A ``Dataset``'s column with the names of its ``ClassLabel`` values, or else ``items``."""
    if not _is_column(items):
        return items
    return _convert_rows(items, items.features, allows_hidden=False)


def format_records(table: Any, allows_hidden: bool) -> str:
    """A line for each row, with the names of ``ClassLabel`` values and without missing values.

    A hidden label is an error unless ``allows_hidden``.
    """
    if isinstance(table, Mapping):
        splits = ", ".join(map(repr, table))
        raise InputError(f"expected one split of the DatasetDict, which has {splits}")
    features, rows = None, table
    if hasattr(table, "to_dict") and hasattr(table, "iloc"):
        rows = table.to_dict("records")
    elif hasattr(table, "to_dicts"):
        rows = table.to_dicts()
    elif hasattr(table, "features"):
        features = table.features
        rows = table.with_format(None) if hasattr(table, "with_format") else table
    return "".join(json.dumps(row) + "\n" for row in _convert_rows(rows, features, allows_hidden))


def _convert_rows(rows: Any, feature: Any, allows_hidden: bool) -> list[Any]:
    converted = []
    for index, row in enumerate(rows):
        try:
            converted.append(_to_json(row, feature, allows_hidden))
        except LookupError as error:
            hint = "read_corpus takes it with skip_unannotated=True or labelled=False"
            message = f"row {index}: the ClassLabel {error} has no name, as in a hidden test set"
            raise InputError(f"{message}; {hint}", index) from None
    return converted


def _to_json(value: Any, feature: Any, allows_hidden: bool) -> Any:
    """``value`` as plain data. ``feature`` is its type in a ``Dataset``, or ``None``."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return value
    # A sequence of structs may come as a list of dicts or as a dict of lists.
    while hasattr(feature, "feature") or isinstance(feature, list):
        feature = feature[0] if isinstance(feature, list) else feature.feature
    if isinstance(value, int):
        names = getattr(feature, "names", None)
        if names is None:
            return value
        if 0 <= value < len(names):
            return names[value]
        if not allows_hidden:
            raise LookupError(value)
        # The reader takes this for an unannotated token.
        return "_"
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        features = feature if isinstance(feature, Mapping) else {}
        present = ((key, item) for key, item in value.items() if not is_missing(item))
        return {str(key): _to_json(item, features.get(key), allows_hidden) for key, item in present}
    if isinstance(value, list | tuple):
        return [_to_json(item, feature, allows_hidden) for item in value]
    return None
