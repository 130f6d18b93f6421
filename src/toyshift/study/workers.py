"""Running independent jobs through submitit: on this machine's cores or GPUs, or as a Slurm job array."""

import os
import shutil
import tempfile
import time
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import submitit

from toyshift.errors import UserError
from toyshift.files import read_json, write_json
from toyshift.study.params import Study
from toyshift.study.stages import Stage

Job = list[Stage]  # in order: each needs the ones before it
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
YEAR = 60 * 24 * 365  # minutes


@dataclass
class Worker(submitit.helpers.Checkpointable):
    """Does its jobs and posts each outcome on the board. After pre-emption, submitit calls it again."""

    study: Study
    jobs: dict[int, Job]
    board: Path
    shares_jobs: bool = False  # with other workers, who take whichever is next

    def __call__(self) -> None:
        for number, job in self.jobs.items():
            try:
                (self.board / f"{number}.taken").touch(exist_ok=not self.shares_jobs)
            except FileExistsError:
                continue
            done, error = 0, None
            try:
                for stage in job:
                    stage(self.study)
                    done += 1
            except Exception as failure:  # one failed run must not stop the others
                traceback.print_exc()
                error = str(failure) if isinstance(failure, UserError | OSError) else repr(failure)
            write_json(self.board / f"{number}.json", {"format": 1, "done": done, "error": error})


@dataclass(frozen=True)
class Machine:
    """Long-lived workers, so that each pays for its imports once."""

    workers: int
    threads: int
    gpus: int = 0

    def start(self, study: Study, jobs: dict[int, Job], board: Path) -> list[submitit.Job]:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(self.gpus)))).split(",")
        started = []
        for index in range(min(self.workers, len(jobs))):
            setup = [f"export {name}={self.threads}" for name in THREAD_VARIABLES]
            if self.gpus:
                setup.append(f"export CUDA_VISIBLE_DEVICES={visible[index % self.gpus]}")
            executor = submitit.LocalExecutor(board)
            executor.update_parameters(timeout_min=YEAR, setup=setup)
            started.append(executor.submit(Worker(study, jobs, board, shares_jobs=True)))
        return started


@dataclass(frozen=True)
class Slurm:
    options: dict[str, Any] = field(default_factory=dict)  # sbatch's long options

    def start(self, study: Study, jobs: dict[int, Job], board: Path) -> list[submitit.Job]:
        if not shutil.which("sbatch"):
            raise UserError("sbatch is not on PATH. Run this on a Slurm login node, or leave out --slurm.")
        executor = submitit.SlurmExecutor(board, max_num_timeout=1000)
        options = {"job_name": f"toyshift-{study.study}", "time": 24 * 60, "requeue": True}
        options |= {name.replace("-", "_"): value for name, value in (study.slurm | self.options).items()}
        own = {name: options.pop(name) for name in ("job_name", "time", "array_parallelism") if name in options}
        executor.update_parameters(**own, additional_parameters=options)
        try:
            return executor.submit_array([Worker(study, {number: job}, board) for number, job in jobs.items()])
        except submitit.core.utils.FailedJobError as error:
            raise UserError(f"Slurm refused the jobs: {error}") from error


def work(study: Study, jobs: list[Job], place: Machine | Slurm) -> Iterator[tuple[Job, str | None]]:
    """Yield, as each job ends, the stages that it finished and what stopped it, if anything did."""
    logs = study.artifacts / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    board = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=logs))
    waiting = dict(enumerate(jobs))
    while waiting:
        workers = place.start(study, waiting, board)
        try:
            running = True
            while running:
                running = not all(worker.done() for worker in workers)
                for number in [number for number in waiting if (board / f"{number}.json").exists()]:
                    job, outcome = waiting.pop(number), read_json(board / f"{number}.json")
                    yield job[: outcome["done"]], outcome["error"] and f"{job[outcome['done']]}: {outcome['error']}"
                running = running and bool(waiting)
                time.sleep(0.2 * running)
        finally:
            for worker in workers:
                if waiting and not worker.done():
                    worker.cancel(check=False)
        # A killed worker loses the job in its hands. Those that no one took get new workers, unless none was taken.
        taken = [number for number in waiting if (board / f"{number}.taken").exists()]
        for number in list(waiting) if isinstance(place, Slurm) or not taken else taken:
            yield [], f"{waiting.pop(number)[0]}: its process was killed, or could not start. See the logs in {board}"
