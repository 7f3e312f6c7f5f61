"""Every analysis, diagram and option, declared once. The command line, Processing and the panel are made from it.

The plugin holds a copy of this package, so it keeps to relative imports and to the standard library of Python 3.9.
"""

from . import figures, protolith, regions, serpentine, tables
from .declarations import MODEL_FORMATS, PROTOLITH, QGIS, REGIONS, SERPENTINE, Analysis, Kind, Option
from .tables import READING

__all__ = [
    "ANALYSES",
    "MODEL_FORMATS",
    "PROTOLITH",
    "QGIS",
    "READING",
    "REGIONS",
    "SERPENTINE",
    "Analysis",
    "Kind",
    "Option",
]

ANALYSES = {
    analysis.name: analysis
    for topic in (tables, protolith, serpentine, regions, figures)
    for analysis in topic.ANALYSES
}
# What to say of the commands that serve several analyses.
SHARED_COMMANDS = {
    "regions": "Summarises results by hexagon (the default), by your own polygons, or by a column.",
    "map": "Draws results on an interactive map, or on one for a paper.",
    "train": "Trains a model on your own reference analyses.",
    "plot": "Draws a figure as SVG, PDF or PNG.",
}
