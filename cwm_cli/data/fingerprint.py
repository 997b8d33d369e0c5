"""A SHA-256 that changes when the data does."""

import hashlib
import json
from pathlib import Path

import numpy as np

from cwm_cli.data.streams import reading
from cwm_cli.data.table import Table


def fingerprint(data: Table | Path) -> str:
    """The hash of a file's bytes, or of a table's names and values."""
    if not isinstance(data, Table):
        with reading(str(data)), Path(data).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    digest = hashlib.sha256(json.dumps([data.columns, len(data)]).encode())
    for column in data.frame:
        if column.dtype.is_float() or column.dtype.is_integer():
            digest.update(np.ascontiguousarray(column.to_numpy(), dtype="<f8").data)
        else:
            digest.update(json.dumps(column.to_list(), default=str).encode())
    return digest.hexdigest()
