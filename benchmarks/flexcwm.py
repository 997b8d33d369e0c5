"""Maximum-likelihood fits beside those of R's flexCWM in DATA_FOLDER/peers/reference.json.

python benchmarks/flexcwm.py DATA_FOLDER [SEED]
"""

import json
import sys
from pathlib import Path

import cwm_cli as cwm
from cwm_cli.data import read_table

COVARIANCES = {"V": "full", "VVV": "full", "VVI": "diagonal", "EEE": "tied-full"}


def refit(folder, reference, seed):
    types = {
        each["name"]: each["distribution"] + (f"({each['trials']})" if "trials" in each else "")
        for each in reference["inputs"]
    }
    return cwm.fit(
        read_table(folder / reference["data"]),
        target=reference["response"],
        inputs=list(types),
        input_types=types,
        trials=reference.get("trials_column"),
        family=reference["family"].removesuffix("_t"),
        link=reference["link"],
        covariance=COVARIANCES[reference["covariance"]],
        clusters=reference["k"],
        method="ml",
        restarts=50,
        seed=seed,
    ).details


def main(folder, seed):
    references, matched = json.loads((folder / "reference.json").read_text())["fits"], 0
    print(f"{'fit':30}{'flexCWM':>12}{'ours - it':>11}  parameters")
    for reference in references:
        fit = refit(folder, reference, seed)
        gain = fit.log_likelihood - reference["log_likelihood"]
        good = gain > -0.01 and fit.parameter_count == reference["n_parameters"]
        matched += good
        print(
            f"{reference['id']:30}{reference['log_likelihood']:12.3f}{gain:+11.3f}  "
            f"{reference['n_parameters']}, {fit.parameter_count}{'' if good else '  MISSED'}"
        )
    print(f"Matched or bettered {matched} of {len(references)}.")

    students = read_table(folder / "students.csv")
    keys = {"target": "WEIGHT", "labels": "GENDER", "clusters": 2, "covariance": "tied-full"}
    for method in ("ml", "bayes"):
        counts = cwm.fit(students, method=method, seed=seed, **keys).details.confusion.counts
        wrong = min(counts.trace(), counts.sum() - counts.trace())
        print(
            f"students, {method}: {wrong} of {counts.sum()} rows disagree with GENDER (flexCWM: 6)."
        )
    return matched == len(references)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1], "peers"), int(sys.argv[2]) if len(sys.argv) > 2 else 0))
