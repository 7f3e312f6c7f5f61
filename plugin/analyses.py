"""Each analysis and its options, declared once for the panel and for Processing. An option is named as in its job."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any


class Kind(Enum):
    TABLE = auto()  # a layer or a file
    POLYGONS = auto()
    COLUMN = auto()
    ELEMENT = auto()
    ELEMENTS = auto()
    CHOICE = auto()
    SWITCH = auto()
    KILOMETRES = auto()
    COUNT = auto()
    TEXT = auto()
    CRS = auto()
    FILE = auto()


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    kind: Kind
    help: str
    choices: dict[str, Any] = field(default_factory=dict)  # label -> value; the first is the default
    required: bool = False
    advanced: bool = False
    unset: str = "Automatic"  # what the panel shows while it is empty


@dataclass(frozen=True)
class Analysis:
    name: str
    job: str
    group: str
    title: str
    help: str
    options: tuple[Option, ...] = ()
    formats: tuple[str, ...] = ("gpkg", "geojson", "csv", "xlsx")  # the first is the default

    @property
    def source(self) -> str:
        """The job's name for its input: a `table` of analyses, or the `results` of an earlier run."""
        return "table" if self.group in (PROTOLITH, SERPENTINE) else "results"

    @property
    def output(self) -> str:
        """What to call the output."""
        return "Model" if self.formats == MODEL_FORMATS else self.title

    @property
    def file_filter(self) -> str:
        return ";;".join(f"{suffix.upper()} files (*.{suffix})" for suffix in self.formats)


PROTOLITH, SERPENTINE, REGIONS, FIGURES = "Protolith", "Serpentine", "Regions", "Figures and maps"
MODEL_FORMATS = ("geoml",)
FIGURE_FORMATS = ("pdf", "svg", "png")

# How a table of analyses is read. These reach a job inside its `reading`.
READING = (
    Option("sheet", "Sheet", Kind.TEXT, "The sheet of a workbook; by default the first with analyses.", advanced=True),
    Option("crs", "CRS of columns", Kind.CRS, "For eastings and northings held in columns.", advanced=True),
    Option(
        "positions",
        "Table of positions",
        Kind.TABLE,
        "Where the samples or localities lie.",
        advanced=True,
        unset="None",
    ),
    Option("join_on", "Join positions on", Kind.COLUMN, "By default the sample, else the locality.", advanced=True),
    Option("merge", "Merge rows of one sample", Kind.SWITCH, "For analyses by several methods.", advanced=True),
    Option(
        "encoding",
        "Text encoding",
        Kind.TEXT,
        "For text files that are not Unicode, such as cp1250 or gbk.",
        advanced=True,
        unset="Unicode or Western",
    ),
)

_MODEL = Option(
    "model", "Own model", Kind.FILE, "A model that you trained, in place of the built-in one.", unset="Built in"
)
_LOCALITY = Option("locality", "Locality", Kind.COLUMN, 'By default a column headed "locality" or "location".')
_SUITE = Option(
    "suite",
    "Suite",
    Kind.COLUMN,
    "The column that tells magmatic suites apart; by default a region is one suite.",
    unset="One for each region",
)
_MAP_LAYERS = (
    Option("regions", "Regions", Kind.TABLE, "Hexagons, polygons or groups made from the same results."),
    Option("surface", "Surface", Kind.FILE, "A GeoTIFF made from the same results."),
    Option("title", "Title", Kind.TEXT, "Shown above the map."),
    Option("note", "Note", Kind.TEXT, "Such as the credit for the data."),
)
_REGION_HELP = (
    "For each element: the typical mobility, its 90% interval, the count, and gain, loss or none. "
    "For serpentine: the shares of the classes and clusters, drawn as pies."
)

_ALL = (
    Analysis(
        "protolith",
        "protolith",
        PROTOLITH,
        "Protolith and mass transfer",
        "Reconstructs each metabasalt's protolith from its immobile elements, and says which elements the rock gained "
        "or lost beyond the 90% interval. The comparison is with young basalts, unless fresh samples anchor it.",
        (
            Option(
                "immobile",
                "Immobile elements",
                Kind.ELEMENTS,
                "Two or more; by default Th, Nb, Zr and Ti.",
                unset="Th, Nb, Zr, Ti",
            ),
            Option(
                "setting",
                "Tectonic setting",
                Kind.TEXT,
                "Such as MORB, OIB or ARC, or a column that holds it.",
                unset="Unknown",
            ),
            Option(
                "fresh",
                "Fresh samples",
                Kind.TABLE,
                "Least-altered rocks of the same suite, to anchor it.",
                unset="None",
            ),
            Option(
                "mass_change",
                "Mass change",
                Kind.CHOICE,
                "Whether the rock's own gain or loss of mass is estimated.",
                {"Estimate if there are fresh samples": None, "Estimate (needs Al2O3)": True, "Assume none": False},
            ),
            _MODEL,
            Option(
                "fresh_column",
                "Fresh rows marked in",
                Kind.COLUMN,
                "A column, in place of a table of fresh samples.",
                advanced=True,
                unset="None",
            ),
            Option(
                "suite",
                "Suite",
                Kind.COLUMN,
                "Fresh samples then anchor only their own suite.",
                advanced=True,
                unset="One for all",
            ),
        ),
    ),
    Analysis(
        "train_protolith",
        "train_protolith",
        PROTOLITH,
        "Train a protolith model",
        "Trains on your own reference basalts, such as a GEOROC or PetDB download, and validates by publication.",
        (
            Option("method", "Method", Kind.CHOICE, "How to train.", {"GeoML's": None, "Matsuno et al.'s": "paper"}),
            Option(
                "immobile", "Immobile elements", Kind.ELEMENTS, "The set to score; the paper's method uses no other."
            ),
            Option("trials", "Tuning trials", Kind.COUNT, "For the paper's method; by default 50.", advanced=True),
            Option("name", "Name", Kind.TEXT, "What results will call the model.", advanced=True),
        ),
        MODEL_FORMATS,
    ),
    Analysis(
        "serpentine",
        "serpentine",
        SERPENTINE,
        "Classify and cluster serpentine",
        "Tells lizardite or chrysotile (L_Srp) from antigorite (H_Srp) in microprobe analyses, and finds the clusters "
        "of each class. Whole rocks need a model trained on whole rocks.",
        (
            _LOCALITY,
            Option(
                "class_column", "Own labels", Kind.COLUMN, "Cluster by your Raman or XRD labels instead.", unset="None"
            ),
            _MODEL,
            Option("k", "Clusters in each class", Kind.COUNT, "By default chosen from the silhouette.", advanced=True),
            Option(
                "method",
                "Clustering",
                Kind.CHOICE,
                "How clusters are fitted.",
                {"k-means++": None, "Gaussian mixture": "mixture"},
                advanced=True,
            ),
            Option(
                "zeros",
                "Zeros",
                Kind.CHOICE,
                "The paper's constant makes clusters follow which oxides are zero.",
                {"Below detection": None, "0.0001, as in the paper": "paper"},
                advanced=True,
            ),
            Option(
                "mineral_analyses",
                "Rows are minerals",
                Kind.SWITCH,
                "Although they have LOI or trace elements.",
                advanced=True,
            ),
        ),
    ),
    Analysis(
        "train_serpentine",
        "train_serpentine",
        SERPENTINE,
        "Train a serpentine classifier",
        "Trains XGBoost on labelled serpentine, and scores it on localities that it has not seen.",
        (
            Option("class_column", "Labels", Kind.COLUMN, "Antigorite, lizardite and the like; found by default."),
            _LOCALITY,
            Option("search", "Search", Kind.CHOICE, "How many settings to try.", {"Quick": None, "Paper's": "paper"}),
        ),
        MODEL_FORMATS,
    ),
    Analysis(
        "hexagons",
        "regions",
        REGIONS,
        "Hexagons",
        f"Summarises results by equal-area hexagons. {_REGION_HELP}",
        (Option("cell_km", "Cell size", Kind.KILOMETRES, "In km; by default from the spacing of the samples."), _SUITE),
    ),
    Analysis(
        "polygons",
        "regions",
        REGIONS,
        "Polygons",
        f"Summarises results by your own polygons. {_REGION_HELP}",
        (
            Option(
                "polygons",
                "Polygons",
                Kind.POLYGONS,
                "Map units or metamorphic zones.",
                required=True,
                unset="Choose a layer",
            ),
            _SUITE,
        ),
    ),
    Analysis(
        "groups",
        "regions",
        REGIONS,
        "Localities or other groups",
        f"Summarises results by a column, with a point at the centre of each group. {_REGION_HELP}",
        (Option("by", "Group by", Kind.COLUMN, "The column that names the groups.", required=True), _SUITE),
    ),
    Analysis(
        "hot_spots",
        "hot_spots",
        REGIONS,
        "Hot spots",
        "Finds the samples whose neighbourhood stands out from the survey, and also differs from no change.",
        (
            Option("distance_km", "Neighbours within", Kind.KILOMETRES, "In km; by default from the spacing."),
            _SUITE,
            Option("elements", "Elements", Kind.ELEMENTS, "By default all.", advanced=True, unset="All"),
        ),
    ),
    Analysis(
        "surface",
        "surface",
        REGIONS,
        "Surface",
        "Interpolates one element's mobility. Grey is within the uncertainty. Band 1 is log10 mobility.",
        (
            Option("element", "Element", Kind.ELEMENT, "Such as Rb or K2O.", required=True),
            Option("reach_km", "Blank beyond", Kind.KILOMETRES, "In km from a sample; by default from the spacing."),
        ),
        ("tif",),
    ),
    Analysis(
        "web_map",
        "map",
        FIGURES,
        "Web map",
        "Writes one HTML file that opens in any browser, with no network.",
        _MAP_LAYERS,
        ("html",),
    ),
    Analysis(
        "static_map",
        "map",
        FIGURES,
        "Map for a paper",
        "Draws a map with one panel for each element.",
        (*_MAP_LAYERS, Option("elements", "Elements", Kind.ELEMENTS, "By default those that fluids move most.")),
        FIGURE_FORMATS,
    ),
    Analysis(
        "spider",
        "plot_spider",
        FIGURES,
        "Spider diagram",
        "Draws samples and their protoliths, normalised to the primitive mantle. More than six are summarised.",
        formats=FIGURE_FORMATS,
    ),
    Analysis(
        "mobility",
        "plot_mobility",
        FIGURES,
        "Mobility diagram",
        "Draws each element's gain or loss, with its interval. More than six samples are summarised.",
        formats=FIGURE_FORMATS,
    ),
    Analysis(
        "isocon",
        "plot_isocon",
        FIGURES,
        "Isocon diagram",
        "Draws each element's content against the protolith's.",
        formats=FIGURE_FORMATS,
    ),
    Analysis(
        "trend",
        "plot_trend",
        FIGURES,
        "Mobility against a column",
        "Draws mobility against depth, grade or the like.",
        (
            Option("against", "Against", Kind.COLUMN, "Numbers, dates or categories.", required=True),
            Option("elements", "Elements", Kind.ELEMENTS, "By default the six most often gained or lost."),
        ),
        FIGURE_FORMATS,
    ),
    Analysis(
        "serpentine_figure",
        "plot_serpentine",
        FIGURES,
        "Serpentine figure",
        "Draws serpentine classes and clusters.",
        (
            Option(
                "figure",
                "Figure",
                Kind.CHOICE,
                "What to draw.",
                {
                    "Clusters at each locality": "localities",
                    "Oxides by class": "oxides",
                    "Oxides by cluster": "clusters",
                    "Principal components": "components",
                    "Silhouette": "silhouette",
                },
            ),
        ),
        FIGURE_FORMATS,
    ),
)
ANALYSES = {analysis.name: analysis for analysis in _ALL}


def in_panel_words(message: str, job: str = "") -> str:
    """The backend's messages name commands and flags: here they get the labels that QGIS shows."""
    command = r"`geoml (protolith|serpentine|regions|surface)`(?: \(\w+\)| or [a-z]+_[a-z]+)?"
    message = re.sub(command, lambda match: match[1].capitalize(), message)
    options = (*READING, *(option for analysis in _ALL if analysis.job == job for option in analysis.options))
    labels = {"column": "Columns", **{option.name.removesuffix("_column"): option.label for option in options[::-1]}}
    return re.sub(
        r"(?<![\w-])--([a-z-]+)",
        lambda flag: f"'{labels[name]}'" if (name := flag[1].replace("-", "_")) in labels else flag[0],
        message,
    )
