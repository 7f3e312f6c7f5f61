"""Runs inside QGIS (qgis --code), which gives a script no package, and starts the user there."""

import importlib
import os
import sys

# Not the repository's root: the backend must stay out of QGIS's reach.
sys.path.append(os.environ["USER_PARENT_FOLDER"])
importlib.import_module("user.serving")
sys.path.remove(os.environ["USER_PARENT_FOLDER"])
