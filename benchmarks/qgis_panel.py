"""Time the QGIS panel once it is warm: from Run to a styled layer, and from a selection to its diagram.

    python -m benchmarks.qgis_panel

Needs what scripts/install_test_programs.sh installs. The backend runs in this Python.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from geoml_backend.protolith.example import example_survey
from scripts.build_plugin import build
from tests.plugin.launching import Profile, desktop

SAMPLES, REPEATS = 500, 7


def report(name: str, seconds: list[float]) -> None:
    print(f"{name:<46}{median(seconds):6.2f} s{max(seconds):9.2f} s")


def main() -> None:
    survey = example_survey(SAMPLES)
    names = list(survey["sample"])
    with tempfile.TemporaryDirectory() as scratch, desktop(Profile(Path(scratch, "home"))) as user:
        table = Path(scratch, "survey.csv")
        survey.drop(columns="geometry", errors="ignore").to_csv(table, index=False)
        user.install(build(Path(scratch)))
        user.set_up(python=sys.executable)
        points = f"{table.as_uri()}?type=csv&xField=longitude&yField=latitude&crs=EPSG:4326"
        user.add_layer("survey", points, "delimitedtext")
        print(f"{'QGIS ' + user.state()['version']:<46}  median    slowest")

        pauses = []
        for source, name in ((table, "a file"), ("survey", "a layer")):
            user.choose(source)
            runs = [user.run("protolith") for _ in range(REPEATS + 1)][1:]
            report(f"Run to layer, {SAMPLES} samples from {name}", [run["seconds"] for run in runs])
            pauses += [run["longest_pause"] for run in runs]
        report("Longest pause of the interface in a run", pauses)

        (layer,) = runs[-1]["layers"]
        for diagram in ("Spider", "Mobility"):
            for count in (1, 100):
                user.select(layer, names[:count])
                assert user.diagram(diagram, Path(scratch, "diagram.png")) == ""
                seconds = [user.select(layer, names[first : first + count]) for first in range(1, REPEATS + 1)]
                report(f"Selection of {count} to its {diagram.lower()} diagram", seconds)


if __name__ == "__main__":
    main()
