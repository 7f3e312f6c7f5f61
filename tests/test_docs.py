"""The manual's examples run as written, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from geoml_backend.jobs import run_job

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples_in(page):
    blocks = re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [(language, code) for language, code in blocks if language == "python" or code.startswith("geoml ")]


@pytest.mark.parametrize("page", [page for page in PAGES if examples_in(page)], ids=lambda page: page.name)
def test_examples_run(page, geoml, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_job("demo", {"output": ".", "examples_only": True})
    names = {}
    for language, code in examples_in(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            for line in filter(None, code.replace("\\\n", " ").splitlines()):
                status, _, messages = geoml(*shlex.split(line, comments=True)[1:])
                assert status == 0, f"{line}\n{messages}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
