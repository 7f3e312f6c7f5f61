"""Ji et al.'s figures of a trained serpentine classifier."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geoml_backend.figures.common import style
from geoml_backend.figures.common.colours import CLASS_COLOURS
from geoml_backend.figures.common.labels import analyte_label
from geoml_backend.files import FilePath
from geoml_backend.results.columns import CLASSES, LOW
from geoml_backend.results.serpentine import OURS, ScoredClassifier, scores_of

_COLUMN_WIDTH = style.PAGE_WIDTH / 2


def plot_confusion(model: FilePath | ScoredClassifier) -> Figure:
    """Draw a classifier's confusion matrices, as counts and as shares of each known class.

    Parameters
    ----------
    model : TrainedClassifier or path
        A classifier from `train_serpentine`, or its file.

    Returns
    -------
    matplotlib.figure.Figure
        A panel for unseen localities or samples, if they could be held out, and one for the random split.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> labelled = gm.classify_serpentine(gm.example_spots(96)).rename(columns={"serpentine_class": "mineral"})
    >>> model = gm.train_serpentine(labelled, class_column="mineral")
    >>> [panel.get_title().split(":")[0] for panel in gm.plot_confusion(model).axes]
    ['Unseen localities', 'Random 30%']
    """
    report = scores_of(model).report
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
    return style.styled(figure)


def plot_importance(model: FilePath | ScoredClassifier) -> Figure:
    """Draw each oxide's mean gain in a classifier's trees, as a share of the sum.

    Parameters
    ----------
    model : TrainedClassifier or path
        A classifier from `train_serpentine`, or its file.

    Returns
    -------
    matplotlib.figure.Figure
        A bar for each oxide, the most important at the top.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> labelled = gm.classify_serpentine(gm.example_spots(96)).rename(columns={"serpentine_class": "mineral"})
    >>> model = gm.train_serpentine(labelled, class_column="mineral")
    >>> len(gm.plot_importance(model).axes[0].patches)
    8
    """
    trained = scores_of(model)
    importance = pd.Series(trained.report["importance"]).sort_values()
    figure = style.new_figure(_COLUMN_WIDTH, 2.7)
    ax = figure.subplots()
    bars = ax.barh([analyte_label(name) for name in importance.index], importance, color=CLASS_COLOURS[LOW])
    ax.bar_label(bars, fmt="%.2f", padding=2, fontsize=style.TICK_SIZE)
    ax.margins(x=0.14)
    ax.set_xlabel("Importance" + (", beyond crystal chemistry" if trained.from_chemistry else ""))
    return style.styled(figure)


def plot_learning_curve(model: FilePath | ScoredClassifier) -> Figure:
    """Draw a classifier's balanced accuracy against the number of training rows.

    Parameters
    ----------
    model : TrainedClassifier or path
        A classifier from `train_serpentine`, or its file.

    Returns
    -------
    matplotlib.figure.Figure
        One curve for the training rows, and one for those held out.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> labelled = gm.classify_serpentine(gm.example_spots(96)).rename(columns={"serpentine_class": "mineral"})
    >>> model = gm.train_serpentine(labelled, class_column="mineral")
    >>> [line.get_label() for line in gm.plot_learning_curve(model).axes[0].lines]
    ['Training rows', 'Held-out localities']
    """
    report = scores_of(model).report
    curve = pd.DataFrame(report["learning_curve"])
    figure = style.new_figure(_COLUMN_WIDTH, 2.7)
    ax = figure.subplots()
    ax.plot(curve["rows"], curve["training"], "o--", color=style.MUTED, markersize=4, label="Training rows")
    held_out = f"Held-out {report['held_out'] or 'rows'}"
    ax.plot(curve["rows"], curve["held_out"], "o-", color=CLASS_COLOURS[LOW], markersize=4, label=held_out)
    ax.set(xlabel="Training rows", ylabel="Balanced accuracy", xlim=0, ylim=(min(0.5, curve["held_out"].min()), 1.02))
    ax.legend(frameon=False, fontsize=style.TICK_SIZE)
    return style.styled(figure)
