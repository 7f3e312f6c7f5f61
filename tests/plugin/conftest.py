import os
import shutil

import pytest

from scripts.build_plugin import build
from tests.plugin.launching import Profile, desktop, qgis_command


@pytest.fixture(scope="session")
def plugin_zip(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    if not (qgis_command("qgis") and shutil.which("Xvfb")):
        reason = "needs QGIS and Xvfb, which scripts/install_test_programs.sh installs"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    profile = Profile(tmp_path_factory.mktemp("qgis") / "Zoë Müller")
    yield profile
    shutil.rmtree(profile.folder / "geoml", ignore_errors=True)  # a gigabyte


@pytest.fixture(scope="session")
def session(profile, plugin_zip):
    """The one QGIS desktop of the test run, with the plugin installed from its zip and set up by its button."""
    with desktop(profile) as user:
        user.install(plugin_zip)
        assert user.page() == "Set up GeoML"
        outcome = user.set_up()
        assert user.page() == "analyses", outcome["log"]
        yield user


@pytest.fixture
def user(session):
    session.start_afresh()
    return session


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """The paths of the synthetic `survey` and `probe` tables."""
    from geoml_backend.jobs import run_job

    return run_job("demo", {"output": str(tmp_path_factory.mktemp("examples")), "examples_only": True}).outputs
