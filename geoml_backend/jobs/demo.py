"""The whole of GeoML on synthetic examples."""

from pathlib import Path

from geoml_backend.errors import GeoMLError, name_some
from geoml_backend.files import atomic_output
from geoml_backend.jobs import Report, run_job
from geoml_backend.progress import track
from geoml_backend.protolith.example import NOTE, example_survey
from geoml_backend.serpentine.example import example_spots
from geoml_backend.tables.writing import write_results

# role: file name, and what it holds
_FILES = {
    "survey": ("survey.csv", "metabasalts; Rb, K, Ba and U were added and Sr removed in one zone, 22 by 9 km"),
    "probe": ("probe.csv", "microprobe spots of serpentine from six localities"),
    "results": ("protoliths.gpkg", "each metabasalt's protolith, gains and losses"),
    "regions": ("hexagons.gpkg", "the same, by hexagon"),
    "hot_spots": ("hot_spots.gpkg", "where Rb and Sr stand out"),
    "surface": ("rb_surface.tif", "Rb mobility between the samples"),
    "static_map": ("mass_transfer.png", "maps for a paper"),
    "figure": ("mobility.png", "the mobility of each element"),
    "spots": ("serpentine.gpkg", "each spot's class and cluster"),
    "serpentine_map": ("serpentine.html", "the clusters at each locality; open it in a browser"),
    "map": ("mass_transfer.html", "the map of gains and losses; open it in a browser"),
}
_ABOUT = "SYNTHETIC.txt"


def run(output: str = "geoml-demo", examples_only: bool = False) -> Report:
    folder = Path(output)
    files = {role: file for role, file in _FILES.items() if role in ("survey", "probe") or not examples_only}
    paths = {role: str(folder / name) for role, (name, _) in files.items()}
    taken = [path for path in paths.values() if Path(path).exists()]
    if taken and not (folder / _ABOUT).exists():
        raise GeoMLError(f"The demo would replace {name_some(taken)}, which it did not write; choose another folder.")
    about = "\n".join([f"{NOTE}.", *(f"  {name:<20}{content}" for name, content in files.values())])
    with atomic_output(folder / _ABOUT) as scratch:
        scratch.write_text(about + "\n", encoding="utf-8")
    for role, table in (("survey", example_survey()), ("probe", example_spots())):
        table.attrs["geoml"] = {"note": NOTE}
        write_results(table, paths[role])
    if not examples_only:
        results, regions, surface = paths["results"], paths["regions"], paths["surface"]
        steps: list[tuple[str, str, dict[str, object]]] = [
            ("protolith", "results", {"table": paths["survey"]}),
            ("regions", "regions", {"results": results}),
            ("hot_spots", "hot_spots", {"results": results, "elements": ["Rb", "Sr"]}),
            ("surface", "surface", {"results": results, "element": "Rb"}),
            ("map", "map", {"results": results, "regions": regions, "surface": surface}),
            ("map", "static_map", {"results": results, "regions": regions}),
            ("plot_mobility", "figure", {"results": results}),
            ("serpentine", "spots", {"table": paths["probe"]}),
            ("map", "serpentine_map", {"results": paths["spots"]}),
        ]
        for job, role, options in track(steps, "Running the demo"):
            run_job(job, {"output": paths[role], **options})
    return Report(about, paths)
