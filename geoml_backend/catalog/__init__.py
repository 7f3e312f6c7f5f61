"""Every analysis, diagram and option, declared once. The command line, Processing and the panel are made from it.

The plugin holds a copy of this package, so it keeps to relative imports and to the standard library of Python 3.9.
"""

from dataclasses import replace

from . import figures, protolith, regions, serpentine, tables
from .declarations import LISTS, MODEL_FORMATS, QGIS, Analysis, Kind, Option  # noqa: F401 (for the plugin)
from .tables import READING  # noqa: F401

PROTOLITH, SERPENTINE, REGIONS = "Protolith", "Serpentine", "Regions"
_TOPICS = {
    "Tables": tables,
    PROTOLITH: protolith,
    SERPENTINE: serpentine,
    REGIONS: regions,
    "Figures and maps": figures,
}
ANALYSES = {
    one.name: replace(one, group=group, job=one.job or one.name, command=one.command or one.name.replace("_", " "))
    for group, topic in _TOPICS.items()
    for one in topic.ANALYSES
}
# What to say of the commands that serve several analyses.
SHARED_COMMANDS = {
    "regions": "Summarises results by hexagon (the default), by your own polygons, or by a column.",
    "map": "Draws results on an interactive map, or on one for a paper.",
    "train": "Trains a model on your own reference analyses.",
    "plot": "Draws a figure as SVG, PDF or PNG.",
}
