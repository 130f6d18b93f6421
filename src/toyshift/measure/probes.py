"""What a linear classifier can read from features, how tight their classes are, and t-SNE."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import TSNE
from sklearn.preprocessing import StandardScaler, normalize

from toyshift.measure.records import Undefined
from toyshift.measure.sample import capped, codes, turns

READ_POINTS = 500  # of each class, for reading object and view


def _predict(features: np.ndarray, targets: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Logistic regression on standardised features, with one fixed recipe: nothing is tuned."""
    scaler = StandardScaler().fit(features)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(C=0.1, tol=1e-3, max_iter=200).fit(scaler.transform(features), targets)
    return model.predict(scaler.transform(queries))


def _answers(features: np.ndarray, targets: np.ndarray, train: np.ndarray) -> pd.DataFrame:
    """For each row outside `train`: whether a probe is right, and whether a blind guess is. Empty without a task."""
    known, counts = np.unique(targets[train], return_counts=True)
    if len(known) < 2 or train.all():
        return pd.DataFrame({"right": [], "chance": []})
    right = _predict(features[train], targets[train], features[~train]) == targets[~train]
    commonest = known[counts == counts.max()]  # 1 / len(known) would flatter a probe where one answer is frequent
    return pd.DataFrame({"right": right.astype(float), "chance": np.isin(targets[~train], commonest) / len(commonest)})


def _score(answers: pd.DataFrame, need: str) -> dict[str, Any] | Undefined:
    if answers.empty:
        return Undefined(f"it needs {need}")
    return {"accuracy": answers["right"].mean(), "chance": answers["chance"].mean(), "n": len(answers)}


def class_probe(
    features: np.ndarray, labels: np.ndarray, groups: np.ndarray, train: np.ndarray
) -> dict[str, Any] | Undefined:
    answers = _answers(features, labels, train)
    score = _score(answers, "test points, and training points of two classes")
    if isinstance(score, dict):  # an interval must resample objects, where they have several views
        objects = answers["right"].groupby([labels[~train], groups[~train]]).agg(["sum", "size"])
        if len(objects) < len(answers):
            score["objects"] = {f"{label}/{name}": [int(r), int(n)] for (label, name), (r, n) in objects.iterrows()}
    return score


def _half(strata: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """A mask of every other unit of each stratum, in a random order."""
    _, first, unit = np.unique(codes(strata, units), return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(first))
    chosen = order[turns(strata[first][order]) % 2 == 0]
    return np.isin(unit, chosen)


def object_probe(
    features: np.ndarray, labels: np.ndarray, groups: np.ndarray, views: np.ndarray, seed: int
) -> dict[str, Any] | Undefined:
    """Which object of a known class is this? Fitted on half of each object's views, and scored on the others."""
    train = _half(codes(labels, groups), np.where(views == "", np.arange(len(views)).astype(str), views), seed)
    rows = capped(labels, groups, READ_POINTS, seed)
    parts = [rows[labels[rows] == label] for label in np.unique(labels)]
    answers = [_answers(features[part], groups[part], train[part]) for part in parts]
    return _score(pd.concat(answers), "two objects of a class, with two views of one")


def view_probe(
    features: np.ndarray, labels: np.ndarray, groups: np.ndarray, views: np.ndarray, seed: int
) -> dict[str, Any] | Undefined:
    """From where is this seen? Fitted on half of each class's objects, and scored on the others."""
    rows = capped(labels, groups, READ_POINTS, seed)
    rows = rows[views[rows] != ""]
    answers = _answers(features[rows], views[rows], _half(labels, groups, seed)[rows])
    return _score(answers, "two named views, and two objects of a class")


def variances(features: np.ndarray, labels: np.ndarray) -> dict[str, Any] | Undefined:
    """The variance of unit-length features, split into its parts within and between classes."""
    if not len(features):
        return Undefined("there are no points")
    unit = pd.DataFrame(normalize(features.astype(np.float64)))
    centres = unit.groupby(labels).transform("mean").to_numpy()
    within, between = (unit.to_numpy() - centres).var(axis=0).sum(), centres.var(axis=0).sum()
    total = within + between
    share = within / total if total > 1e-12 else Undefined("the features have collapsed")
    return {"within": within, "between": between, "within_share": share}


def tsne(features: np.ndarray, seed: int) -> np.ndarray:
    perplexity = min(30, (len(features) - 1) / 3)
    return TSNE(perplexity=perplexity, random_state=seed).fit_transform(features)
