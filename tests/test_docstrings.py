"""Every public function describes its parameters and its result, and has an example whose output is right."""

import doctest
import inspect
import re

import pytest

import geoml_backend as gm

FUNCTIONS = [name for name in gm.__all__ if inspect.isfunction(getattr(gm, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_parameters_and_result_are_described(name):
    function = getattr(gm, name)
    _, *parts = re.split(r"^(\w+)\n-+\n", inspect.getdoc(function), flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    described = ", ".join(re.findall(r"^(\w[\w, ]*?) :.*\n +\S", sections["Parameters"], re.M)).split(", ")
    assert sorted(described) == sorted(inspect.signature(function).parameters)
    assert "Returns" in sections or inspect.signature(function).return_annotation is None


@pytest.mark.filterwarnings("ignore::geoml_backend.errors.GeoMLWarning")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_example_gives_its_output(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(getattr(gm, name)), {}, name, None, None)
    assert any(example.want for example in test.examples)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test).failed == 0
