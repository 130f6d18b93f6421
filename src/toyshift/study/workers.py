"""Running independent jobs through submitit: on this machine's cores or GPUs, or as a Slurm job array."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import submitit

from toyshift.errors import UserError
from toyshift.files import digest, read_json, write_json
from toyshift.study.params import Study
from toyshift.study.stages import Stage

Job = list[Stage]  # in order: each needs the ones before it
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
DAY = 24 * 60  # minutes


@dataclass
class Worker(submitit.helpers.Checkpointable):
    """Does its jobs and posts each outcome on the board. After pre-emption, submitit calls it again."""

    study: Study
    jobs: dict[int, Job]
    board: Path
    # Workers on one machine take whichever job is next, and end with the command, which holds the study's lock.
    local_command: int | None = None

    def __call__(self) -> None:
        if self.local_command:
            threading.Thread(target=_end_with, args=[self.local_command], daemon=True).start()
        for number, job in self.jobs.items():
            try:
                (self.board / f"{number}.taken").touch(exist_ok=not self.local_command)
            except FileExistsError:
                continue
            error, unforeseen = None, False
            try:
                for stage in job:
                    stage(self.study)
            except Exception as failure:  # one failed run must not stop the others
                traceback.print_exc()
                unforeseen = not isinstance(failure, UserError | OSError)
                error = f"{stage}: {repr(failure) if unforeseen else failure}"
            write_json(self.board / f"{number}.json", {"format": 1, "error": error})
            if unforeseen:  # such as a CUDA fault, which would fail every later job of this process too
                return


def _end_with(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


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
            setup.append(f"exec 2>>{shlex.quote(str(board / 'submitit.log'))}")  # its traceback on Ctrl-C, for one
            if self.gpus:
                setup.append(f"export CUDA_VISIBLE_DEVICES={visible[index % self.gpus]}")
            executor = submitit.LocalExecutor(board)
            executor.update_parameters(timeout_min=365 * DAY, setup=setup)
            started.append(executor.submit(Worker(study, jobs, board, local_command=os.getpid())))
        return started

    def is_busy(self, workers: list[submitit.Job]) -> bool:
        time.sleep(0.1)
        return not all(worker.done() for worker in workers)


@dataclass(frozen=True)
class Slurm:
    """One job array, with an element for each job."""

    options: dict[str, Any]  # sbatch's long options, and submitit's `array_parallelism`

    def __post_init__(self) -> None:
        if not shutil.which("sbatch"):
            raise UserError("sbatch is not on PATH. Run this on a Slurm login node, or leave out --slurm.")
        if not str(self.options.get("time", 0)).isdigit():
            raise UserError(f"Give Slurm's time in whole minutes, not as {self.options['time']}.")

    def start(self, study: Study, jobs: dict[int, Job], board: Path) -> list[submitit.Job]:
        name = f"toyshift-{study.study}-{digest(str(study.folder))[:6]}"
        if _queue(f"--name={name}"):
            raise UserError(f"Jobs of this study are still queued. Run this when they end, or: scancel --name={name}")
        executor = submitit.SlurmExecutor(board, max_num_timeout=1000)
        options = {option.replace("_", "-"): value for option, value in self.options.items()}
        limits = {
            "time": int(options.pop("time", DAY)),
            "array_parallelism": int(options.pop("array-parallelism", 256)),
        }
        executor.update_parameters(job_name=name, **limits, additional_parameters=options | {"requeue": True})
        try:
            return executor.submit_array([Worker(study, {number: job}, board) for number, job in jobs.items()])
        except submitit.core.utils.FailedJobError as error:
            raise UserError(f"Slurm refused the jobs: {error}") from error

    def is_busy(self, workers: list[submitit.Job]) -> bool:
        """Asks squeue, since submitit's own answer needs an accounting database."""
        try:
            busy = workers[0].job_id.partition("_")[0] in _queue()
        except UserError as error:
            print(f"{error} The jobs go on; asking again in a minute.", file=sys.stderr)
            time.sleep(60)
            return True
        time.sleep(5)  # also gives the last outcomes time to cross a network file system
        return busy


def _queue(*filters: str) -> list[str]:
    command = ["squeue", "--me", "--all", "--noheader", "--format=%F", *filters]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout.split()
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        reason = error.stderr if isinstance(error, subprocess.CalledProcessError) else "it timed out."
        raise UserError(f"squeue gave no answer: {reason.strip()}") from error


def work(study: Study, jobs: list[Job], place: Machine | Slurm) -> Iterator[str | None]:
    """Yield, as each job ends, what stopped it, or None."""
    waiting = dict(enumerate(jobs))
    while waiting:
        logs = study.artifacts / "logs"
        logs.mkdir(parents=True, exist_ok=True)
        board = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=logs))
        workers, busy = place.start(study, waiting, board), True
        try:
            while busy:
                busy = place.is_busy(workers)
                for number in sorted(waiting.keys() & _posted(board, "json")):
                    del waiting[number]
                    yield read_json(board / f"{number}.json")["error"]
        finally:
            if busy:
                for worker in workers:
                    worker.cancel(check=False)
        # A killed worker loses the job in its hands, and new ones take the rest. What Slurm dropped was cancelled.
        taken = _posted(board, "taken")
        for number in sorted(waiting.keys() & taken if taken and isinstance(place, Machine) else waiting):
            yield f"{waiting.pop(number)[0]}: its process was killed, or did not start. See the logs in {board}"


def _posted(board: Path, kind: str) -> set[int]:
    return {int(path.stem) for path in board.glob(f"[0-9]*.{kind}")}
