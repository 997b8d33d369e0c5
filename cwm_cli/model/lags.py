"""Choosing a series' lags, and whether to model its levels or its changes, on its training part."""

from dataclasses import dataclass, replace

import numpy as np

from cwm_cli.core.design import Design
from cwm_cli.core.em import Stopping
from cwm_cli.core.families import family_class
from cwm_cli.core.folds import time_folds
from cwm_cli.core.parallel import cores, numerics
from cwm_cli.core.relevance import pilot_relevance
from cwm_cli.core.search import Effort, search
from cwm_cli.core.structure import InputType, Structure
from cwm_cli.core.validation import Validator
from cwm_cli.errors import InputError
from cwm_cli.model.forecast import simulate
from cwm_cli.model.model import Model
from cwm_cli.model.observations import Observations
from cwm_cli.model.schema import Schema
from cwm_cli.model.series import training_length
from cwm_cli.spec import Spec

_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 32, 40)
_PLAIN_TREND = 0.2
_MOST_ROWS, _MOST_LAG = 4_000, 201
_FEWEST_ROWS = 24
_HORIZON, _ORIGINS, _PATHS = 24, 12, 30


def choose_lags(
    spec: Spec, schema: Schema, structure: Structure, ordered: Observations
) -> tuple[Schema, list[str]]:
    """`structure` describes the inputs other than the lags. `ordered` is the series in time."""
    wanted, difference = spec.data.lags, spec.data.difference
    if not family_class(structure.family).standardised:
        if difference is True:
            raise InputError(f"`data.difference` is not for the {structure.family} family.")
        difference = False
    assert schema.series
    end = training_length(len(ordered), spec.data.holdout)
    recent = ordered.take(slice(max(0, end - _MOST_ROWS - _MOST_LAG), end))
    recent = replace(recent, x=recent.x[:, len(schema.lagged) :])
    # Held-out rows count here too, as a model of logarithms could not score one that has none.
    positive = not (ordered.y <= 0).any()
    pilot = _Pilot(spec, replace(structure, method="bayes"), recent, positive)
    forms = [replace(schema, series=replace(schema.series, difference=difference is True))]
    with numerics():
        trend = pilot.trend(schema) if difference == "auto" else 0.0
        if trend > _PLAIN_TREND:
            forms.append(pilot.steadiest_changes(schema))
        options = [
            _with_lags(f, pilot.best_count(f) if wanted == "auto" else wanted) for f in forms
        ]
        chosen = options[0]
        if len(options) > 1:
            of_levels, of_changes = map(pilot.forecast_error, options)
            # The plainer the trend, the less evidence it takes; without any, the trend decides.
            chosen = options[not of_changes > (0.75 + 0.5 * trend) * of_levels]
    assert chosen.series
    notes = [f"Chose {len(chosen.series.lags)} lag(s), by validation on blocks of time."]
    notes *= wanted == "auto"
    if chosen is not options[0]:
        changes = "changes" if chosen.target.log == schema.target.log else "relative changes"
        notes.append(f"The model is of the series' {changes}, which forecast better than levels.")
    return chosen, notes


def _with_lags(schema: Schema, lags: int | tuple[int, ...] | None) -> Schema:
    assert schema.series and lags
    lags = tuple(range(1, lags + 1)) if isinstance(lags, int) else lags
    return replace(schema, series=replace(schema.series, lags=lags))


def with_lagged_inputs(structure: Structure, schema: Schema) -> Structure:
    lagged = (InputType(),) * len(schema.series.lags if schema.series else ())
    return replace(structure, inputs=lagged + structure.inputs)


@dataclass(frozen=True)
class _Pilot:
    """Quick fits that stand in for the real one."""

    spec: Spec
    structure: Structure
    recent: Observations  # the last rows that are not held out, in order, without their lags
    positive: bool

    @property
    def effort(self) -> Effort:
        return Effort(1, Stopping(10), self.spec.seed, jobs=cores())

    def training(self, schema: Schema) -> Observations:
        """The latest rows with the schema's lags, complete or not."""
        assert schema.series
        rows = self.recent
        past = schema.series.past(rows.y, rows.times, np.arange(len(rows)))
        return replace(rows, x=np.hstack([past, rows.x])).take(slice(-_MOST_ROWS, None))

    def best_count(self, form: Schema) -> int:
        """The count that predicts one step best, all being scored on the same rows.

        An ensemble takes the largest that comes close, as its members learn which lags to ignore.
        """
        usable = {}
        for count in _COUNTS:
            schema = _with_lags(form, count)
            rows = self.training(schema)
            if rows.complete.sum() < max(_FEWEST_ROWS, 2.5 * count, len(rows) / 2):
                break
            usable[count], shared = (schema, rows), rows.complete
        losses = {
            count: self._losses(schema, rows.take(shared))
            for count, (schema, rows) in usable.items()
        }
        if not losses:
            return 1
        best = min(losses, key=lambda count: losses[count].mean())
        gaps = {count: each - losses[best] for count, each in losses.items()}
        close = [c for c, gap in gaps.items() if gap.mean() <= gap.std() / np.sqrt(len(gap)) / 2]
        return max(close, default=best) if self.spec.model.ensemble else best

    def _losses(self, schema: Schema, train: Observations) -> np.ndarray:
        """Out of fold, for an even mixture of a linear model and clustered ones."""
        schema = schema.seen(train)
        rows, structure = schema.rows(train), with_lagged_inputs(self.structure, schema)
        base = Design.of(structure, rows)
        relevance = tuple(np.sqrt(pilot_relevance(base, rows, self.effort)).tolist())
        structure = replace(structure, covariance="tied-diagonal", relevance=relevance)
        sizes = {1, *(min(max(1, len(rows) // rows_each), 32) for rows_each in (100, 30))}
        designs = [
            Design(replace(structure, clusters=size), base.scaling) for size in sorted(sizes)
        ]
        folds = time_folds(len(rows), len(schema.lagged))
        validator = Validator(rows, folds, self.effort, base.family.discrete)
        found = [
            validator.losses(validator.predict(fits)) for fits in validator.fit(designs) if fits
        ]
        return -np.logaddexp.reduce(-np.array(found)) + np.log(len(found))

    def _values(self, schema: Schema) -> np.ndarray:
        y = self.training(schema).y
        return schema.target.encode(y[~np.isnan(y)])[:, 0]

    def trend(self, schema: Schema) -> float:
        """The share of the series' variance that a straight line in time explains."""
        y = self._values(schema)
        return _correlation(y, np.arange(len(y))) ** 2 if len(y) >= _FEWEST_ROWS else 0.0

    def steadiest_changes(self, schema: Schema) -> Schema:
        """Changes or relative changes, whichever depend less on the level in their size."""
        assert schema.series
        forms = [replace(schema, series=replace(schema.series, difference=True))]
        if self.positive:
            forms.append(replace(forms[0], target=replace(schema.target, log=True)))

        def drift(form: Schema) -> float:
            y = self._values(form)
            return abs(_correlation(np.abs(np.diff(y)), y[1:] + y[:-1]))

        return min(forms, key=drift)

    def forecast_error(self, schema: Schema) -> float:
        """Of many-step forecasts in the last quarter, from a fit to the rest; NaN if too short."""
        assert schema.series
        rows, memory = self.training(schema), schema.series.window[-1]
        split = len(rows) * 3 // 4
        steps = min(_HORIZON, (len(rows) - split) // 2)
        train = rows.take(np.flatnonzero(rows.complete[:split]))
        origins = np.linspace(split, len(rows) - steps, _ORIGINS).astype(int)
        origins = np.array([o for o in np.unique(origins) if rows.complete[o : o + steps].all()])
        if len(train) < _FEWEST_ROWS / 2 or not len(origins) or not steps or split < memory:
            return np.nan
        schema = schema.seen(train)
        structure = with_lagged_inputs(self.structure, schema)
        structure = replace(structure, clusters=int(np.clip(len(train) // 100, 1, 12)))
        encoded = schema.rows(train)
        model = Model(schema, search(Design.of(structure, encoded), encoded, self.effort).model)
        starts = np.repeat(origins, _PATHS)[:, None]
        ahead = starts + np.arange(steps)
        known = rows.x[ahead.T, len(schema.lagged) :]
        paths = simulate(model, rows.y[starts + np.arange(-memory, 0)], known, self.spec.seed)[0]
        medians = np.median(paths.reshape(len(origins), _PATHS, steps), axis=1)
        return float(np.abs(medians - rows.y[ahead[::_PATHS]]).mean())


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.nan_to_num(np.corrcoef(a, b)[0, 1]))
