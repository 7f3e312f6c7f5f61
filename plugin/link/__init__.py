"""The way to the backend: its environment and its process. Nothing here needs QGIS."""
