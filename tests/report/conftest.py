import pytest
from report.made_up import EXPERIMENTS, write_study


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A study with every table, for tests that only read."""
    return write_study(tmp_path_factory.mktemp("recorded"))


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study", EXPERIMENTS)
