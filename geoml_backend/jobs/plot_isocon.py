"""Results to an isocon diagram as SVG, PDF or PNG."""

from geoml_backend.figures.diagrams.isocon import plot_isocon
from geoml_backend.jobs._diagram import diagram_job

run = diagram_job(plot_isocon, "isocon diagram")
