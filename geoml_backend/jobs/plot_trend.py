"""Results to a trend of mobility as SVG, PDF or PNG."""

from geoml_backend.figures.diagrams.trend import plot_trend
from geoml_backend.jobs._diagram import diagram_job

run = diagram_job(plot_trend, "trend of mobility")
