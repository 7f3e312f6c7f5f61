"""Results to a mobility diagram as SVG, PDF or PNG."""

from geoml_backend.figures.diagrams.mobility import plot_mobility
from geoml_backend.jobs._diagram import diagram_job

run = diagram_job(plot_mobility, "mobility diagram")
