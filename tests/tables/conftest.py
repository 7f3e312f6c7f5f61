import warnings

import pytest

from geoml_backend.errors import GeoMLWarning
from geoml_backend.tables.reading import read_samples


@pytest.fixture(scope="session")
def noting():
    """Call a function; gives its result and its notes, as one text."""

    def call(function, *arguments, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("error")
            warnings.simplefilter("always", GeoMLWarning)
            result = function(*arguments, **options)
        return result, "\n".join(str(note.message) for note in caught)

    return call


@pytest.fixture
def read(tmp_path, noting):
    """Read text as a file; gives the samples and the notes."""

    def read_text(text, name="table.csv", encoding="utf-8", read_as=None, **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return noting(read_samples, tmp_path / name, encoding=read_as, **options)

    return read_text
