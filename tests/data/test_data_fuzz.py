"""Whatever is wrong with a table or a formula, the only failure is an InputError."""

import gzip
import io
import os
import random
import zipfile
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

from cwm_cli.data import default_inputs, generate, write_tables
from cwm_cli.errors import InputError
from cwm_cli.spec import load_spec

SEED = int(os.environ.get("FUZZ_SEED", "0"))
TEXT = b'id,day,x,y\na,2020-01-02,1.5,2\nb,13/01/2020 10:00,"1,234",3\na,,NA,4e2\nb,1949-01,7,5\n'
PIECES = [bytes([byte]) for byte in b",;\t |\"'\n\r#-.09e\xff"] + [
    piece.encode()
    for piece in ["", "\n\n", "Total", "1e308", "inf", "٣", "\ufeff", "^x$", "*", "# "]
]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(content) + 1)
        content[start : start + rng.choice([0, 1, 1, 3, 30])] = rng.choice(PIECES)
    return bytes(content)


@pytest.fixture
def use(read, tmp_path):
    def use(content, *names):
        with suppress(InputError):
            table = read(content, *names)
            default_inputs(table, [])
            write_tables([table.clean_frame()], tmp_path / "out.csv")
            for name in table.columns:
                for accessor in (table.numbers, table.times, table.labels):
                    with suppress(InputError):
                        assert len(accessor(name)) == len(table)

    return use


def test_damaged_text(use):
    rng = random.Random(SEED)
    for _ in range(50):
        content = TEXT.replace(b",", rng.choice([b",", b";", b" "]))
        use(damaged(content, rng), *rng.sample("xy", rng.randint(0, 1)))


def test_scraps_of_text(use):
    rng = random.Random(SEED)
    for _ in range(100):
        use(b"".join(rng.choices(PIECES, k=rng.randint(1, 12))))


def test_damaged_binary_files(use, workbook):
    rng = random.Random(SEED)
    pl.DataFrame({"x": [1.5, 2], "y": ["a", None]}).write_parquet(parquet := io.BytesIO())
    book = workbook(Data=[["x", "y"], [1.5, "a"], [2, None]])
    for content in (parquet.getvalue(), book, gzip.compress(TEXT, mtime=0)):
        for _ in range(20):
            changed = bytearray(content)
            changed[rng.randrange(len(content))] = rng.randrange(256)
            use(bytes(changed))
    original = zipfile.ZipFile(io.BytesIO(book))
    for _ in range(20):
        with zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
            for name in original.namelist():
                part = original.read(name)
                archive.writestr(name, damaged(part, rng) if "sheet1" in name else part)
        use(changed.getvalue())


def test_random_formulas():
    rng = random.Random(SEED)
    atoms = ["x", "x", "x2", "0", "9", "1e308", "pi", "1j", "'a'", "True", "[x]", "*x", "sin", ""]
    forms = ["{}+{}", "{}**{}", "{}/{}", "{}%{}", "-({}<{})", "log({})*{}", "min({},{})", "{}({})"]

    def formula(depth):
        if depth == 0:
            return rng.choice(atoms[: rng.choice([7, 7, len(atoms)])])
        return rng.choice(forms).format(formula(depth - 1), formula(rng.randrange(depth)))

    for _ in range(400):
        with suppress(InputError):
            key = rng.choice(["data.formula", "data.noise"])
            spec = load_spec(values={key: formula(rng.randint(1, 3))})
            assert np.isfinite(
                generate(spec.data, np.random.default_rng(0)).table.numbers("y")
            ).all()
