"""Running a study's DVC stages side by side: DVC says what is stale, workers do it, and DVC adopts the results."""

import contextlib
import logging
import sys
from typing import Any

from filelock import FileLock, Timeout

from toyshift.errors import UserError
from toyshift.study import stages
from toyshift.study.params import Study
from toyshift.study.plan import make_plan
from toyshift.study.schedule import execute, jobs_for
from toyshift.study.workers import Job, Slurm


def run(study: Study, settings: list[str], workers: int | None, slurm: Slurm | None, plan_only: bool) -> None:
    try:
        from dvc.exceptions import DvcException
        from dvc.repo import Repo
    except ImportError as error:
        raise UserError("This command needs DVC. In a checkout, use: python3 run.py toyshift run") from error

    logging.getLogger("dvc").setLevel(logging.WARNING)
    try:
        with contextlib.chdir(study.folder), Repo() as repo, FileLock(study.artifacts / "run.lock", timeout=0):
            _run(repo, study, jobs_for(study, settings), workers, slurm, plan_only)
    except Timeout as error:
        raise UserError(f"Another `toyshift run` is at work on the study {study.study}.") from error
    except DvcException as error:
        raise UserError(f"DVC: {error}") from error


def _run(repo: Any, study: Study, jobs: list[Job], workers: int | None, slurm: Slurm | None, plan_only: bool) -> None:
    stale = repo.status(targets=["pack"])
    packs = [name for name in study.packs if f"pack@{name}" in stale]
    todo = _stale(repo, jobs)
    if not (packs or todo):
        print(f"{study.study}: all {len(jobs)} runs are up to date.", file=sys.stderr)
        return
    plan = make_plan(study, packs, todo, workers)
    print(plan.text, file=sys.stderr)
    if plan_only:
        return
    for name in packs:
        stages.pack(study, name)
        repo.commit(f"pack@{name}", force=True)
    finished, failures = execute(study, _stale(repo, jobs) if packs else todo, slurm or plan.machine)
    if Study.load(study.folder) != study:
        raise UserError("params.yaml changed during the work. Run this again: what still holds is kept.")
    _adopt(repo, {str(stage) for stage in finished})
    if failures:
        raise UserError("\n  ".join(["The other runs are kept, and the same command retries these:", *failures]))


def _stale(repo: Any, jobs: list[Job]) -> list[Job]:
    stale = repo.status(targets=sorted({stage.kind for job in jobs for stage in job}))
    jobs = [job if str(job[0]) in stale else [stage for stage in job if str(stage) in stale] for job in jobs]
    return [job for job in jobs if job]


def _adopt(repo: Any, names: set[str]) -> None:
    """What `dvc commit` does, but with one write of dvc.lock for all stages, where it takes one for each."""
    with repo.lock:
        finished = [stage for stage in repo.index.stages if stage.addressing in names]
        for stage in finished:
            stage.save()
            stage.commit()
        if finished:
            finished[0].dvcfile.dump_stages(finished, update_pipeline=False)
