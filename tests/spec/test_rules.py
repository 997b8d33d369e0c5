import pytest


def test_classic_implies_the_textbook_settings(load):
    spec = load("fit: {method: classic}")
    assert (spec.model.covariance, spec.model.family) == ("diagonal", "gaussian")
    assert (spec.model.clusters, spec.fit.restarts) == (3, 1)
    assert load("model: {clusters: 8}", "fit.method=classic").model.clusters == 8


def test_centers_imply_the_clusters_and_one_start(load):
    spec = load("fit: {centers: [-3, 3], method: classic}")
    assert (spec.fit.centers, spec.model.clusters, spec.fit.restarts) == (((-3,), (3,)), 2, 1)


def test_trials_imply_a_binomial_target(load):
    assert load("data: {file: a.csv, trials: n}").model.family == "binomial"


def test_a_series_has_lags_and_no_range(load):
    data = load("data: {generator: henon}").data
    assert (data.lags, data.range, data.samples) == (2, None, 1000)


def test_a_new_source_replaces_the_old_one_and_its_keys(load):
    data = load("data: {generator: sine, samples: 50, sha256: abc}", "data.file=a.csv").data
    assert (data.generator, data.samples, data.sha256) == (None, None, None)
    data = load("data: {file: a.xlsx, sheet: 2, target: q}", "data.formula=x").data
    assert (data.file, data.sheet, data.target) == (None, None, None)
    assert load("data: {generator: sine, samples: 50}", "data.generator=fan").data.samples == 50


@pytest.mark.parametrize(
    ("text", "key", "cause"),
    [
        ("data: {generator: sine, file: a.csv}", "data.file", "data.generator"),
        ("data: {file: a.csv, noise: 1}", "data.noise", "data.file"),
        ("data: {sheet: a}", "data.sheet", "data.generator"),
        ("data: {generator: henon, range: [0, 1]}", "data.range", "henon"),
        ("data: {generator: ripple, noise: x}", "data.noise", "data.generator"),
        ("data: {target: y, inputs: [x, y]}", "data.inputs", "data.target"),
        ("data: {labels: g, inputs: g}", "data.inputs", "data.labels"),
        ("data: {difference: true}", "data.difference", "data.lags"),
        ("fit: {method: classic, restarts: 2}", "fit.restarts", "classic"),
        ("{fit: {method: classic}, model: {family: gamma}}", "model.family", "classic"),
        ("{fit: {method: classic}, model: {ensemble: true}}", "model.ensemble", "classic"),
        ("{fit: {method: classic}, model: {input_types: {a: none}}}", "input_types", "classic"),
        ("{fit: {centers: [1, 2]}, model: {clusters: 3}}", "model.clusters", "fit.centers"),
        ("{fit: {centers: [1, 2]}, model: {ensemble: true}}", "fit.centers", "model.ensemble"),
        ("model: {ensemble: true, clusters: 3}", "model.clusters", "model.ensemble"),
        ("model: {family: poisson, link: logit}", "model.link", "poisson"),
        ("model: {link: log}", "model.link", "model.family"),
    ],
)
def test_a_conflict_names_both_keys(refusal, text, key, cause):
    [message] = refusal(text).splitlines()
    assert cause in message.partition(f"{key}: ")[2]


@pytest.mark.parametrize(
    "text", ["model: {family: poison, link: log}", "data: {formula: x1 +, noise: x2}"]
)
def test_a_mistake_causes_no_false_conflict(refusal, text):
    assert len(refusal(text).splitlines()) == 1
