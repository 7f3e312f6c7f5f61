"""Ji et al.'s figures of a trained serpentine classifier."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geoml_backend.figures.common import style
from geoml_backend.figures.common.colours import CLASS_COLOURS
from geoml_backend.figures.common.labels import analyte_label
from geoml_backend.files import FilePath
from geoml_backend.serpentine.columns import CLASSES, LOW
from geoml_backend.serpentine.learning.trained import OURS, TrainedClassifier

_COLUMN_WIDTH = style.PAGE_WIDTH / 2


def plot_confusion(model: FilePath | TrainedClassifier) -> Figure:
    """Counts, and shares of each known class, on unseen localities or samples and on the random split."""
    report = TrainedClassifier.of(model).report
    tests: dict[str, Any] = {f"Unseen {report['held_out']}": report["unseen"], "Random 30%": report["random_split"]}
    tests = {title: scores[OURS] for title, scores in tests.items() if scores}
    figure = style.new_figure(_COLUMN_WIDTH * len(tests), 3.0)
    for ax, (title, scores) in zip(figure.subplots(1, len(tests), squeeze=False)[0], tests.items(), strict=True):
        counts = np.array(scores["confusion"])
        shares = counts / counts.sum(axis=1, keepdims=True)
        ax.pcolormesh([0, 1], [0, 1], shares, cmap="Blues", vmin=0, vmax=1)
        for (known, predicted), share in np.ndenumerate(shares):
            label, ink = f"{counts[known, predicted]:,}\n{share:.0%}", "white" if share > 0.6 else style.INK
            ax.text(predicted, known, label, ha="center", va="center", color=ink, fontsize=style.TITLE_SIZE)
        ax.set_xticks([0, 1], CLASSES)
        ax.set_yticks([0, 1], CLASSES)
        ax.set(xlabel="Predicted", ylabel="Known", aspect="equal", ylim=(1.5, -0.5))
        ax.set_title(f"{title}: balanced accuracy {scores['balanced_accuracy']:.2f}", fontsize=style.TITLE_SIZE)
        style.style_axes(ax)
    return figure


def plot_importance(model: FilePath | TrainedClassifier) -> Figure:
    """Each oxide's mean gain in the trees, as a share of the sum."""
    trained = TrainedClassifier.of(model)
    importance = pd.Series(trained.report["importance"]).sort_values()
    figure = style.new_figure(_COLUMN_WIDTH, 2.7)
    ax = figure.subplots()
    bars = ax.barh([analyte_label(name) for name in importance.index], importance, color=CLASS_COLOURS[LOW])
    ax.bar_label(bars, fmt="%.2f", padding=2, fontsize=style.TICK_SIZE)
    ax.margins(x=0.14)
    ax.set_xlabel("Importance" + (", beyond crystal chemistry" if trained.from_chemistry else ""))
    style.style_axes(ax)
    return figure


def plot_learning_curve(model: FilePath | TrainedClassifier) -> Figure:
    """Balanced accuracy on training and held-out rows, against the number of training rows."""
    report = TrainedClassifier.of(model).report
    curve = pd.DataFrame(report["learning_curve"])
    figure = style.new_figure(_COLUMN_WIDTH, 2.7)
    ax = figure.subplots()
    ax.plot(curve["rows"], curve["training"], "o--", color=style.MUTED, markersize=4, label="Training rows")
    held_out = f"Held-out {report['held_out'] or 'rows'}"
    ax.plot(curve["rows"], curve["held_out"], "o-", color=CLASS_COLOURS[LOW], markersize=4, label=held_out)
    ax.set(xlabel="Training rows", ylabel="Balanced accuracy", xlim=0, ylim=(min(0.5, curve["held_out"].min()), 1.02))
    ax.legend(frameon=False, fontsize=style.TICK_SIZE)
    style.style_axes(ax)
    return figure
