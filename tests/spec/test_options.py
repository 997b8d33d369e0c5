import pytest

from cwm_cli.errors import InputError
from cwm_cli.spec import load_spec, parse_numbers, parse_variation, suggest


def test_numbers_and_ranges():
    assert parse_numbers("1-3, 8,2") == [1, 2, 3, 8]


@pytest.mark.parametrize("text", ["", "1:8", "3-1", "1,,2", "-1", "1.5", "1-999999999"])
def test_bad_numbers(text):
    with pytest.raises(InputError, match=r"1-4,8|limit of 1,000"):
        parse_numbers(text)


def test_varied_values_go_back_in_as_settings():
    key, items = parse_variation("data.lags=[1, 2],3, auto")
    specs = [load_spec(None, [f"{key}={item}"]) for item in items]
    assert [spec.data.lags for spec in specs] == [(1, 2), 3, "auto"]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("fit.method=[bayes, ml]", ["bayes", "ml"]),
        ("data.target=NO,010,é", ["NO", "010", "é"]),
        ("data.formula='min(x, 1)',x", ["'min(x, 1)'", "x"]),
    ],
)
def test_varied_values_stay_as_written(text, items):
    assert parse_variation(text)[1] == items


@pytest.mark.parametrize("text", ["seed", "seed=", "seed=[]", "seed=[1", "sed=1,2", "seed=1]: [2"])
def test_bad_variations(text):
    with pytest.raises(InputError, match=r"^--vary"):
        parse_variation(text)


def test_suggestions():
    assert suggest("YEILD", ["dose", "Yield"]) == " Did you mean `Yield`?"
    assert suggest("q", ["dose", "Yield"]) == ""
