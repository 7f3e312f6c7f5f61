"""Points, hexagons and polygons on the globe."""
