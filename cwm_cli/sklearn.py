"""scikit-learn estimators, under the `sklearn` extra. Their parameters are the spec's keys."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cwm_cli.api.fitting import fit
from cwm_cli.model import Prediction
from cwm_cli.store.model_file import model_json, parse_model


@dataclass(repr=False, eq=False)
class _Estimator(BaseEstimator):
    clusters: int | str = "auto"
    order: int | str = 1
    covariance: str = "full"
    family: str = "auto"
    link: str | None = None
    input_types: dict[str, str] | None = None
    ensemble: bool = False
    method: str = "bayes"
    iterations: int | None = None
    restarts: int = 8
    random_state: Any = 0
    n_jobs: int | None = None

    def _fit(self, X: np.ndarray, y: np.ndarray, **implied: Any) -> Self:
        usual = _Estimator().get_params()
        keys = {key: value for key, value in self.get_params().items() if value != usual[key]}
        seed, jobs = keys.pop("random_state", 0), keys.pop("n_jobs", 1)
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        model = fit(self._named(X), y, seed=seed, jobs=jobs, **implied | keys)
        self.model_ = replace(model, details=None)  # the details hold the training data
        return self

    def predict_distribution(self, X: Any) -> Prediction:
        """The whole predicted distribution, with its quantiles, density and samples."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64)
        return self.model_.predict(self._named(X))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model in the format of model.json, which later versions can read."""
        state = dict(super().__getstate__())
        if "model_" in state:
            state["model_"] = json.loads(model_json(self.model_))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "model_" in state:
            state = state | {"model_": parse_model(state["model_"], "The pickled model")}
        super().__setstate__(state)

    def _named(self, X: np.ndarray) -> Any:
        names = getattr(self, "feature_names_in_", None)
        return X if names is None else dict(zip(names, X.T, strict=True))


class CWMRegressor(RegressorMixin, _Estimator):
    """A cluster-weighted model of a number. After `fit`, `model_` is the `cwm_cli.Model`."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        return self._fit(X, y.astype(float))

    def predict(self, X: Any, return_std: bool = False) -> Any:
        prediction = self.predict_distribution(X)
        return (prediction.mean, prediction.sd) if return_std else prediction.mean


class CWMClassifier(ClassifierMixin, _Estimator):
    """A cluster-weighted model of classes. After `fit`, `model_` is the `cwm_cli.Model`."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("The target has only one class.")
        return self._fit(X, codes, family="binomial" if len(self.classes_) == 2 else "multinomial")

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.predict_distribution(X).probabilities

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
