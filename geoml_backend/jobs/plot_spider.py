"""Results to a spider diagram as SVG, PDF or PNG."""

from geoml_backend.figures.diagrams.spider import plot_spider
from geoml_backend.jobs._diagram import diagram_job

run = diagram_job(plot_spider, "spider diagram")
