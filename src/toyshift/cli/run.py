"""`toyshift run`: pack, train and score what a study lacks, side by side."""

import argparse

from toyshift.cli.selection import add_selection, selection


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument("--plan", action="store_true", help="state the runs, disk, memory and time, then stop")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--workers", type=int, help="runs at a time on this machine (default: what fits)")
    place.add_argument("--slurm", nargs="*", metavar="OPTION=VALUE", help="submit to Slurm, with these sbatch options")


def run(args: argparse.Namespace) -> None:
    from toyshift.study import pipeline
    from toyshift.study.workers import Slurm

    study, settings = selection(args)
    options = {name: value or True for name, _, value in (option.partition("=") for option in args.slurm or [])}
    slurm = None if args.slurm is None else Slurm(study.slurm | options)
    pipeline.run(study, settings, args.workers, slurm, args.plan)
