"""Whatever is wrong with a spec, the only failure is an InputError."""

import random
from contextlib import suppress

from cwm_cli.errors import InputError
from cwm_cli.spec import dump_spec, parse_numbers, parse_variation
from cwm_cli.spec.keys import DEFAULTS

SPEC = b"""name: demo
data: {formula: sin(x), samples: 50, range: [-1, 1], noise: 0.1 * abs(x), inputs: &a [x], log: *a}
model:
  clusters: 2
  input_types: {x: binomial(3)}
fit:
  centers: [[1], [2]]
output: {size: [300, 300], directory: "out"}
"""
PIECES = [bytes([byte]) for byte in b"[]{}:,&*!|>'\"#%?-~\n\t 0\\\x00\xff"] + [b"---\n", b": "]
VALUES = [
    *["", "0", "1", "3", "-1", "0.5", "1e999", "nan", "9" * 5000, "auto", "true", "x", "x2", "-"],
    *["classic", "henon", "log", "[]", "{}", "[1, 2]", "[[1]]", "[[]]", "[~]", "{a: b}", "{a: []}"],
    *[
        "''",
        '"\\0"',
        '"\\ud800"',
        "\udc80",
        "~nobody/x",
        "/",
        "..",
        "*a",
        "&a [*a]",
        "²",
        "a" * 5000,
    ],
]


def test_damaged_files(load):
    rng = random.Random(0)
    for _ in range(600):
        text = bytearray(SPEC)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(text))
            text[start : start + rng.randint(0, 4)] = rng.choice(PIECES)
        with suppress(InputError):
            load(bytes(text))


def test_every_key_with_every_value(load, tmp_path):
    for key in DEFAULTS:
        for value in VALUES:
            try:
                spec = load("", f"{key}={value}")
            except InputError:
                continue
            assert load(dump_spec(spec, tmp_path / "configs")) == spec, (key, value)


def test_option_lists():
    rng = random.Random(0)
    for _ in range(300):
        text = rng.choice(",-").join(value[:20] for value in rng.sample(VALUES, 2))
        with suppress(InputError):
            parse_variation(f"seed={text}")
        with suppress(InputError):
            parse_numbers(text)
