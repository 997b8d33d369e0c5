import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from cwm_cli.sklearn import CWMClassifier, CWMRegressor

pytestmark = pytest.mark.filterwarnings("ignore::cwm_cli.CwmWarning")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [CWMRegressor, CWMClassifier])
def test_scikit_learns_own_checks_pass(kind):
    check_estimator(kind(clusters=2, restarts=1, iterations=5))


def test_a_grid_search_over_a_pipeline_finds_the_bend(lab):
    X, y = lab["dose", "heat"].to_numpy(), lab["gain"].to_numpy()
    pipeline = make_pipeline(StandardScaler(), CWMRegressor())
    search = GridSearchCV(pipeline, {"cwmregressor__clusters": [1, 2]}, cv=3).fit(X, y)
    assert search.best_params_ == {"cwmregressor__clusters": 2}
    mean, sd = search.best_estimator_.predict(X, return_std=True)
    assert 0.5 < np.std((y - mean) / sd) < 1.5


def test_the_default_classifier_keeps_names_and_labels(lab):
    X, y = pd.DataFrame({"dose": lab["dose"].to_numpy()}), np.where(lab["dose"] > 5, "hi", "lo")
    classifier = CWMClassifier().fit(X, y)
    assert classifier.predict(pd.DataFrame({"dose": [2, 8]})).tolist() == ["lo", "hi"]
    assert "from dose" in repr(classifier.model_)
