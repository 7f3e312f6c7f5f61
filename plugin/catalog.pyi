# The build copies geoml_backend/catalog here; this tells type checkers so.
from geoml_backend.catalog import *  # noqa: F403
