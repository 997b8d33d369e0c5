import numpy as np
import pytest

from cwm_cli.data import stream_tables
from cwm_cli.errors import InputError

ROWS = "site,x,y\na,1,2.5\nb,2,3\na,3,4\nb,4,5\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Total,10,14.5",
        "Grand total:,,99",
        ",10,14.5",
        ",,14.5",
        "Yhteensä,10,14.5",
        "Mean,2.5,3.63",
        ",10,14.5\nSource: the lab,,",
    ],
)
def test_a_totals_row_is_refused_with_its_line(read, save, footer):
    with pytest.raises(InputError, match=r"line 6, column `.*total"):
        read(ROWS + footer)
    with pytest.raises(InputError, match="line 6"):
        list(stream_tables(save(ROWS + footer)))


def test_totals_under_many_rows(read):
    rows = "".join(f"{n},{n % 7}\n" for n in range(7000))
    with pytest.raises(InputError, match="line 7002, column `y`: `21000` is the total"):
        read(f"x,y\n{rows},21000\n")


@pytest.mark.parametrize(
    "content",
    [
        "y\n1\n2\n3\n",
        "y\n" + "".join(f"{2**n}\n" for n in [0, *range(20)]),
        "x,y\n0,0\n0,0\n0,0\n0,0\n0,0\n",
        "n,note,y\n3,a,1.5\n4,,2\n2,,4\n9,,1\n",
        "kind,y\ntotal,1\nfree,2\nfree,2\ntotal,3\n",
        "rating,y\ngood,1\nbad,2\ngood,3\naverage,9\n",
    ],
)
def test_ordinary_last_rows_stay(read, content):
    assert len(read(content)) == content.count("\n") - 1


def test_small_whole_numbers_that_add_up_by_chance_stay(read):
    rng = np.random.default_rng(0)
    for _ in range(40):
        rows = rng.integers(-2, 3, (8, 2))
        assert len(read("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows))) == 8
