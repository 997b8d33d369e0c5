import numpy as np
import pandas as pd
import pytest

import cwm_cli as cwm
from cwm_cli.data import generate
from cwm_cli.spec import load_spec

pytestmark = pytest.mark.filterwarnings("ignore::cwm_cli.CwmWarning")


def autoregression(count, memory=0.8):
    y = np.random.default_rng(0).normal(size=count)
    for t in range(1, count):
        y[t] += memory * y[t - 1]
    return y


def test_bands_grow_as_an_autoregressions_do():
    y = autoregression(5000)
    forecast = cwm.fit(y, lags=1, clusters=1).forecast(10, paths=20_000)
    steps = np.arange(1, 11)
    np.testing.assert_allclose(forecast.mean, y[-1] * 0.8**steps, atol=0.1)
    np.testing.assert_allclose(forecast.sd, np.sqrt((1 - 0.64**steps) / 0.36), rtol=0.05)


def test_no_window_spans_a_gap_or_a_missing_value_in_any_row_order():
    frame = pd.DataFrame({"t": np.arange(100), "y": autoregression(100)}).drop(50)
    frame.loc[20, "y"] = np.nan
    shuffled = frame.sample(frac=1, random_state=0)
    model = cwm.fit(shuffled, target="y", time="t", lags=[1, 3], clusters=1)
    train = model.details.train
    assert set(range(100)) - set(train.times) == {0, 1, 2, 20, 21, 22, 23, 50, 51, 52, 53}
    np.testing.assert_array_equal(train.x[:, 1], frame["y"][train.times - 3])
    blank = np.isnan(model.predict(shuffled).mean)
    assert set(shuffled["t"][blank]) == {0, 1, 2, 21, 22, 23, 51, 52, 53}


def test_repeated_times_name_both_rows():
    with pytest.raises(cwm.InputError, match=r"row 4.*also at .*row 2"):
        cwm.fit({"t": [1, 2, 3, 2, 5], "y": [1.0, 2, 1, 3, 2]}, target="y", time="t", lags=1)


@pytest.mark.parametrize("step", ["MS", "ME", "QS", "YS", "W", "B", "D", "h"])
def test_dates_continue_on_the_calendar(step):
    dates = pd.date_range("2001-01-01", periods=70, freq=step)
    model = cwm.fit(pd.DataFrame({"when": dates[:60], "y": autoregression(60)}), lags=1, clusters=1)
    assert len(model.details.train) == 59
    assert list(pd.to_datetime(model.forecast(10).table()["when"].to_list())) == list(dates[60:])


def test_the_holdout_is_the_end_and_leaks_into_nothing():
    y = autoregression(300)
    fits = [
        cwm.fit(np.append(y[:240], end), lags="auto", holdout=0.2, jobs=1).details
        for end in (y[240:], y[240:] * 9 + np.arange(60))
    ]
    assert fits[0].holdout.rows.tolist() == list(range(241, 301))
    assert fits[0].objective.tobytes() == fits[1].objective.tobytes()
    assert fits[0].future(3).paths.tobytes() == fits[1].future(3).paths.tobytes()


def test_a_growing_series_is_continued_beyond_its_range():
    t = np.arange(230)
    y = 0.5 * t + 3 * np.sin(t) + 0.3 * np.random.default_rng(0).normal(size=230) - 20
    model = cwm.fit(y[:200], lags=6, jobs=1)
    assert model.schema.differenced
    assert np.abs(model.forecast(30).mean - y[200:]).mean() < 2.5
    assert not cwm.fit(autoregression(200), lags=6, clusters=1).schema.differenced


def test_auto_lags_reach_a_season():
    y = np.tile(np.random.default_rng(0).normal(size=12), 25) + 0.1 * autoregression(300, 0)
    forecast = cwm.fit(y[:-24], lags="auto", jobs=1).forecast(24)
    assert np.abs(forecast.mean - y[-24:]).mean() < 0.2


def test_chaotic_paths_stay_bounded_and_their_bands_hold():
    data = load_spec(values={"data.generator": "henon", "data.samples": 3000}).data
    y = generate(data, np.random.default_rng(0)).table.numbers("y")
    model = cwm.fit(y[:1000], lags=2, clusters=8, order=3)
    assert np.abs(model.forecast(300, paths=200).paths).max() < 2.1
    starts = range(1000, 2990, 20)
    bands = np.array([model.forecast(5, y[:start], paths=100).interval(0.9) for start in starts])
    truth = np.array([y[start : start + 5] for start in starts])
    assert 0.83 < ((bands[:, 0] <= truth) & (truth <= bands[:, 1])).mean() < 0.96


def test_other_inputs_need_their_future_values():
    push = np.random.default_rng(0).normal(size=205)
    frame = pd.DataFrame({"push": push, "y": 3 * push + 0.05 * autoregression(205)})
    model = cwm.fit(frame[:200], target="y", inputs=["push"], lags=1, clusters=1)
    with pytest.raises(cwm.InputError, match="needs `push` for the next 5 steps"):
        model.forecast(5)
    future = frame.assign(y=frame["y"].where(frame.index < 200))
    np.testing.assert_allclose(model.forecast(5, future).mean, frame["y"][200:], atol=0.3)


def test_counts_are_forecast_as_counts():
    y = np.random.default_rng(0).poisson(4, 200)
    paths = cwm.fit(y, lags=2, clusters=1, family="poisson").forecast(5).paths
    assert paths.min() >= 0
    assert (paths == paths.round()).all()


def test_the_time_can_also_be_an_input(tmp_path):
    data = {"t": np.arange(60), "y": autoregression(60)}
    model = cwm.fit(data, target="y", time="t", inputs=["t"], lags=1, clusters=1)
    cwm.save(model, tmp_path / "model.json")
    loaded = cwm.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict(data).mean, model.predict(data).mean)
