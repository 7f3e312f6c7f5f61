"""Train a serpentine classifier on a labelled table, and say how well it does."""

from typing import Any

from geoml_backend.jobs import Report
from geoml_backend.model_file import check_model_output
from geoml_backend.results.columns import CLASSES
from geoml_backend.results.serpentine import OURS
from geoml_backend.serpentine.learning.training import train_serpentine
from geoml_backend.tables.reading import read_samples


def run(table: str, output: str, reading: dict[str, Any] | None = None, **training: Any) -> Report:
    """`training` holds the options of `train_serpentine`."""
    check_model_output(output)
    model = train_serpentine(read_samples(table, **reading or {}), **training)
    model.save(output)

    report = model.report
    counts = " and ".join(f"{count:,} {name}" for name, count in report["counts"].items())
    lines = [f"{model.name}: {counts}, labelled by '{report['class_column']}'."]
    if report["unseen"]:
        heading = f"On unseen {report['held_out']} ({report['n_groups']:,} in all; each fold runs its own quick search)"
        lines += _score_lines(heading, report["unseen"])
    lines += _score_lines("On a random 30% (flatters: relatives of these rows were trained on)", report["random_split"])
    settings = ", ".join(f"{name} {value}" for name, value in report["settings"].items() if name != "from_chemistry")
    ranked = sorted(report["importance"].items(), key=lambda item: -item[1])
    lines += [
        "",
        f"Best of {report['search']['combinations']:,} settings: {settings}.",
        f"A start from crystal chemistry {'helped, and is used' if model.from_chemistry else 'did not help'}.",
        "Importance: " + ", ".join(f"{oxide} {share:.2f}" for oxide, share in ranked) + ".",
        "Learning curve (rows: held-out balanced accuracy): "
        + ", ".join(f"{step['rows']:,}: {step['held_out']:.2f}" for step in report["learning_curve"]),
    ]
    return Report("\n".join(lines), {"model": output}, report)


def _score_lines(heading: str, scores: dict[str, Any]) -> list[str]:
    lines = ["", f"{heading}:", f"  {'':<18} accuracy  balanced accuracy"]
    for name, score in scores.items():
        interval = " (90%: {:.2f} to {:.2f})".format(*score["interval"]) if "interval" in score else ""
        lines.append(f"  {name:<18} {score['accuracy']:8.2f}  {score['balanced_accuracy']:.2f}{interval}")
    ours = scores[OURS]
    lines.append(f"  {OURS + ':':<18} as L_Srp  as H_Srp  precision  recall    F1")
    for row, name in enumerate(CLASSES):
        low, high = ours["confusion"][row]
        rates = f"{ours['precision'][row]:9.2f}  {ours['recall'][row]:6.2f}  {ours['f1'][row]:4.2f}"
        lines.append(f"  {'known ' + name:<18} {low:8,}  {high:8,}  {rates}")
    return lines
