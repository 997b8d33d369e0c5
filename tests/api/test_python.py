import numpy as np
import pandas as pd
import polars as pl
import pytest

import cwm_cli as cwm

QUICK = {"output.formats": [], "fit.restarts": 1, "fit.iterations": 3}


def test_arrays_frames_and_files_give_one_model(lab):
    frame, inputs = pd.DataFrame(lab.to_dict(as_series=False)), ["dose", "heat"]
    X, y = lab[inputs].to_numpy(), lab["gain"].to_numpy()
    keys = {"data.file": "lab.csv", "data.target": "gain", "model.clusters": 2}
    models = [
        cwm.fit(frame[inputs], frame["gain"], clusters=2),
        cwm.fit(lab, target="gain", clusters=2, jobs=-1),
        cwm.fit(lab, "gain", clusters=np.int64(2)),
        cwm.run(set=keys | {"output.formats": []}).model,
    ]
    expected = cwm.fit(X, y, clusters=2, order=1, seed=0).predict(X).mean
    for model in models:
        assert np.array_equal(model.predict(frame[["heat", "dose"]]).mean, expected)
        assert "gain from dose, heat: 2 clusters" in repr(model)


def test_a_prediction_has_one_value_a_row(lab):
    prediction = cwm.fit(lab["dose"], lab["gain"], clusters=2).predict([2, 5, 8])
    assert prediction.mean.shape == prediction.sd.shape == prediction.logpdf(3).shape == (3,)
    assert prediction.cdf(prediction.quantile(0.95)) == pytest.approx([0.95] * 3)
    assert prediction.sample(100, seed=0).shape == (100, 3)
    assert "3 rows" in repr(prediction)


def test_a_lone_series_is_forecast():
    wave = np.sin(np.arange(63) / 2)
    assert cwm.fit(wave[:60], lags=2, clusters=1).forecast(3).mean == pytest.approx(
        wave[60:], abs=0.05
    )


def test_a_column_role_may_be_an_array(lab):
    model = cwm.fit(lab["dose"], lab["gain"], clusters=2, labels=lab["dose"].to_numpy() > 5)
    assert model.details.confusion.adjusted_rand > 0.6


@pytest.mark.parametrize(
    ("y", "keys", "words"),
    [
        ([1, 2, 4], {"cluster": 1}, "clusters"),
        ([1, 2, 4], {"clusters": 0}, "found `0`"),
        ([1, 2], {}, "2.*3|3.*2"),
        (pl.DataFrame({"a": [1, 2, 3], "b": 0}), {}, "one column"),
    ],
)
def test_mistakes_raise_input_errors(y, keys, words):
    with pytest.raises(cwm.InputError, match=words):
        cwm.fit([1, 2, 3], y, **keys)


def test_a_fits_warnings_are_python_warnings(lab):
    with pytest.warns(cwm.CwmWarning, match="`heat` adds nothing"):
        cwm.fit(lab.select("dose", heat=pl.lit(1)), lab["gain"], clusters=1)


def test_a_run_displays_its_animation(scratch, checkout):
    pictures = {"output.formats": ["gif"], "output.size": [300, 300]}
    result = cwm.run(checkout / "configs/tanh.yaml", QUICK | pictures)
    assert result.directory == scratch / "outputs/tanh"
    assert 'src="data:image/gif;base64,R0lGOD' in result._repr_html_()


def test_a_sweep_takes_python_values(scratch):
    vary = {"data.range": [(-3, 3)], "fit.method": ["bayes", "ml"]}
    result = cwm.sweep(clusters=np.array([1, 3]), order=1, vary=vary, set=QUICK, out="s", jobs=1)
    assert result.table["clusters"].to_list() == [1, 1, 3, 3]
    assert result.table.equals(pl.read_csv("s/sweep.csv"))
    assert result.model.clusters == cwm.load("s").clusters == 3
