"""The jobs that only a GIS asks for."""
