from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SLOWEST = {"test_toybox_study.py", "test_faults.py", "test_paper.py", "test_installed.py", "test_dvc.py"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file, and the slowest come first. One takes every file that needs the manual's study."""
    with_study = {item.path for item in items if "documented" in item.fixturenames}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("documented" if item.path in with_study else item.path.stem))
    items.sort(key=lambda item: item.path.name not in SLOWEST and item.path not in with_study)


@pytest.fixture(scope="session")
def shared():
    """Real samples and reference values, which may not be redistributed."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real samples and reference values in ../shared")
    return folder


@pytest.fixture(scope="session")
def tiny_packs(tmp_path_factory):
    from tiny import PACKS

    from toyshift.data.catalog import parse_source
    from toyshift.data.packer import write_pack

    folder = tmp_path_factory.mktemp("packs")
    return {domain: write_pack(parse_source(row), folder / domain) for domain, row in PACKS.items()}


@pytest.fixture
def make_run(tiny_packs):
    from tiny import RECIPE

    from toyshift.learn.run import Run
    from toyshift.learn.setting import Setting

    def make(seed=0, packs=tiny_packs, validating=False, recipe=None, **row):
        return Run("tiny", Setting(recipe=RECIPE | (recipe or {}), **row), seed, packs, validating)

    return make


@pytest.fixture
def toyshift(monkeypatch, capsys):
    """The command, with its jobs in this process: on tiny data, workers spend most of their time on imports."""
    from toyshift.cli import main

    def work(study, jobs, place):
        for job in jobs:
            for stage in job:
                stage(study)
            yield None

    def call(*arguments, fails=False):
        status, said = main(list(map(str, arguments))), "".join(capsys.readouterr())
        assert bool(status) == fails, said
        return said

    monkeypatch.setattr("toyshift.study.schedule.work", work)
    return call
