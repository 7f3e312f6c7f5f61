"""How well a trained classifier does, beside the alternatives."""

from typing import Any

import numpy as np
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from geoml_backend.progress import track
from geoml_backend.results.serpentine import OURS
from geoml_backend.serpentine.learning.boosting import GRIDS, Labelled, Settings, search_settings
from geoml_backend.serpentine.learning.trained import chemical_log_odds

_OUTER_FOLDS = 5


def _predictions(train: Labelled, test: Labelled, settings: Settings) -> dict[str, np.ndarray]:
    rivals = {
        "Plain XGBoost": xgboost.XGBClassifier(n_jobs=1),
        "SVM": make_pipeline(
            SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler(), SVC(class_weight="balanced")
        ),
        "Random forest": RandomForestClassifier(60, min_samples_leaf=3, class_weight="balanced", random_state=0),
    }
    return {
        OURS: test.classified_by(train.fit(settings), settings),
        **{name: rival.fit(train.inputs, train.is_antigorite).predict(test.inputs) for name, rival in rivals.items()},
        "Crystal chemistry": chemical_log_odds(test.inputs) > 0,
    }


def scores(truth: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    """Lists, and the rows (known) and columns (predicted) of the confusion matrix, run L_Srp, H_Srp."""
    predicted = predicted.astype(int)
    precision, recall, f1, _ = precision_recall_fscore_support(truth, predicted, labels=[0, 1], zero_division=0)
    return {
        "accuracy": float((truth == predicted).mean()),
        "balanced_accuracy": float(recall.mean()),
        "precision": precision.tolist(),
        "recall": recall.tolist(),
        "f1": f1.tolist(),
        "confusion": confusion_matrix(truth, predicted, labels=[0, 1]).tolist(),
    }


def split_scores(train: Labelled, test: Labelled, settings: Settings) -> dict[str, Any]:
    return {name: scores(test.is_antigorite, guess) for name, guess in _predictions(train, test, settings).items()}


def unseen_scores(data: Labelled) -> dict[str, Any]:
    """Scores on whole groups. Each fold runs its own quick search, so held-out groups do not choose the settings."""
    predicted: dict[str, np.ndarray] = {}
    for train, held in track(data.folds(_OUTER_FOLDS), "Scoring on unseen groups"):
        for name, guess in _predictions(data[train], data[held], search_settings(data[train], GRIDS["quick"])).items():
            predicted.setdefault(name, np.zeros(len(data), int))[held] = guess
    return {
        name: {**scores(data.is_antigorite, guess), "interval": _interval(data, guess)}
        for name, guess in predicted.items()
    }


def _interval(data: Labelled, predicted: np.ndarray) -> list[float]:
    """The 90% range of balanced accuracy when whole groups are reweighted (a Bayesian bootstrap)."""
    groups = np.unique(data.groups, return_inverse=True)[1]
    weights = np.random.default_rng(0).exponential(size=(500, groups.max() + 1))
    recalls = [
        (weights @ np.bincount(groups, rows & (predicted == data.is_antigorite)))
        / (weights @ np.bincount(groups, rows))
        for rows in (data.is_antigorite == 0, data.is_antigorite == 1)
    ]
    return np.quantile(np.mean(recalls, axis=0), (0.05, 0.95)).tolist()


def learning_curve(data: Labelled, settings: Settings) -> list[dict[str, float]]:
    """Balanced accuracy on the training rows and on held-out groups, as the training rows grow."""
    rng, curve = np.random.default_rng(0), []
    folds = data.folds(_OUTER_FOLDS)
    for share in track((0.1, 0.25, 0.5, 0.75, 1.0), "Drawing the learning curve"):
        predicted, fits, sizes = np.zeros(len(data), int), [], []
        for train, held in folds:
            by_class = [rng.permutation(train[data.is_antigorite[train] == code]) for code in (0, 1)]
            part = data[np.concatenate([rows[: int(np.ceil(share * len(rows)))] for rows in by_class])]
            booster = part.fit(settings)
            predicted[held] = data[held].classified_by(booster, settings)
            fits.append(balanced_accuracy_score(part.is_antigorite, part.classified_by(booster, settings)))
            sizes.append(len(part))
        held_out = float(balanced_accuracy_score(data.is_antigorite, predicted))
        curve.append({"rows": round(float(np.mean(sizes))), "training": float(np.mean(fits)), "held_out": held_out})
    return curve
