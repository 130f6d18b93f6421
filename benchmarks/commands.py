"""Wall time of the quick commands, each in a fresh process, beside Python's own start with pandas."""

import shlex
import subprocess
import time

from toyshift.project import checkout

COMMANDS = [
    "python -c 'import pandas'",
    "toyshift --help",
    "toyshift table experiment1",
    "toyshift table experiment1 --study photos",
    "toyshift table views --study world",
    "toyshift table claims",
    "toyshift rescore --study photos --table experiment1",
    "toyshift prepare world --dry-run",
    "dvc status",
]


def seconds(command):
    start = time.perf_counter()
    subprocess.run(shlex.split(command), cwd=checkout(), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


if __name__ == "__main__":
    times = {command: min(seconds(command) for _ in range(3)) for command in COMMANDS}
    for command, took in times.items():
        print(f"{took:5.2f} s  {took / times[COMMANDS[0]]:4.1f} x  {command}")
