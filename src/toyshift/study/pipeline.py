"""Running a study's DVC stages side by side: DVC says what is stale, workers do it, and DVC adopts the results."""

import contextlib
import logging
import sys
from functools import partial
from itertools import dropwhile
from typing import Any

from filelock import FileLock, Timeout

from toyshift.errors import UserError
from toyshift.files import code_digest
from toyshift.study import stages
from toyshift.study.params import Study
from toyshift.study.plan import make_plan
from toyshift.study.schedule import execute, jobs_for, refuse_failures
from toyshift.study.workers import Job, Slurm


def run(study: Study, settings: list[str], workers: int | None, slurm: Slurm | None, plan_only: bool) -> None:
    try:
        from dvc.exceptions import DvcException
        from dvc.repo import Repo
    except ImportError as error:
        raise UserError("This command needs DVC. In a checkout, use: python3 run.py toyshift run") from error

    if (study.folder / "dvc.yaml").exists() and not (study.folder / "src").is_dir():
        raise UserError(f"The study needs a link to the code. In {study.folder}, run: ln -s {study.root / 'src'} src")
    logging.getLogger("dvc").setLevel(logging.WARNING)
    try:
        with contextlib.chdir(study.folder), Repo() as repo, FileLock(study.artifacts / "run.lock", timeout=0):
            _run(repo, study, jobs_for(study, settings), workers, slurm, plan_only)
    except Timeout as error:
        raise UserError(f"Another `toyshift run` is at work on the study {study.study}.") from error
    except DvcException as error:
        raise UserError(f"DVC: {error}") from error


def _run(repo: Any, study: Study, jobs: list[Job], workers: int | None, slurm: Slurm | None, plan_only: bool) -> None:
    code = _code()

    def check_unchanged() -> None:
        """DVC credits outputs to the files as they stand, so these must be the ones that made them."""
        if _code() != code or Study.load(study.folder) != study:
            raise UserError("The code or params.yaml changed during the work. Run this again: what holds is kept.")

    stale = repo.status(targets=["pack"])
    packs = [name for name in study.packs if f"pack@{name}" in stale]
    todo = _stale(repo, jobs) if packs else _settle(repo, study, jobs)
    if not (packs or todo):
        print(f"{study.study}: all {len(jobs)} runs are up to date.", file=sys.stderr)
        return
    plan = make_plan(study, {name: study.pack(name) for name in study.packs if name not in packs}, todo, workers)
    print(plan.text, file=sys.stderr)
    if plan_only:
        return
    for name in packs:
        stages.pack(study, name)
        check_unchanged()
        repo.commit(f"pack@{name}", force=True)
    try:
        failures = execute(study, _settle(repo, study, jobs) if packs else todo, slurm or plan.machine)
    finally:  # after Ctrl-C too, or `dvc repro` would delete the finished runs and train them again
        check_unchanged()
        _settle(repo, study, jobs)
    refuse_failures(failures)


def _code() -> list[str]:
    return [code_digest(name) for name in ("data", "learn", "measure")]


def _stale(repo: Any, jobs: list[Job]) -> list[Job]:
    stale = repo.status(targets=sorted({stage.kind for job in jobs for stage in job}))
    jobs = [job if str(job[0]) in stale else [stage for stage in job if str(stage) in stale] for job in jobs]
    return [job for job in jobs if job]


def _settle(repo: Any, study: Study, jobs: list[Job]) -> list[Job]:
    """Have DVC adopt the stale stages that are in fact done, and give what is left to do."""
    jobs = _stale(repo, jobs)
    left = [list(dropwhile(partial(stages.is_done, study), job)) for job in jobs]
    done = {str(stage) for job, rest in zip(jobs, left, strict=True) for stage in job if stage not in rest}
    with repo.lock:  # what `dvc commit` does, but with one write of dvc.lock for all stages
        adopted = [stage for stage in repo.index.stages if stage.addressing in done]
        for stage in adopted:
            stage.save()
            stage.commit()
        if adopted:
            adopted[0].dvcfile.dump_stages(adopted, update_pipeline=False)
    return [job for job in left if job]
