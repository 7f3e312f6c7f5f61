import sys

from geoml_backend.cli.main import main

sys.exit(main())
