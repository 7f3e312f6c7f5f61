import numpy as np
import pandas as pd


def assert_same_results(rows, expected, columns=None):
    """The rows of a QGIS layer against a frame from the Python API, in the given columns or in all."""
    actual = pd.DataFrame(rows)
    assert len(actual) == len(expected)
    names = [name for name in (expected.columns if columns is None else columns) if name != "geometry"]
    assert names
    for name in names:
        if pd.api.types.is_float_dtype(expected[name]):
            np.testing.assert_allclose(actual[name].astype(float), expected[name], rtol=1e-9, err_msg=name)
        else:
            assert _texts(actual[name]) == _texts(expected[name]), name


def result_columns(frame):
    return list(frame.filter(regex="_(protolith|mobility|change)|^(mass_|protolith_status|fresh_used)"))


def _texts(values):
    return ["" if pd.isna(value) else str(value) for value in values.convert_dtypes()]
