"""Files, arrays, formulas and generators: all end in one table."""

from cwm_cli.data.fingerprint import fingerprint
from cwm_cli.data.frames import as_table
from cwm_cli.data.generate import Generated, generate
from cwm_cli.data.inputs import default_inputs
from cwm_cli.data.read import read_table, stream_tables
from cwm_cli.data.table import Table
from cwm_cli.data.write import write_tables

__all__ = [
    "Generated",
    "Table",
    "as_table",
    "default_inputs",
    "fingerprint",
    "generate",
    "read_table",
    "stream_tables",
    "write_tables",
]
