"""`toyshift run`: pack, train and score what a study lacks, side by side."""

import argparse

from toyshift.errors import UserError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--study", default="demo", help="a study's name or folder (default: demo)")
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--table", help="only the runs that this table needs")
    part.add_argument("--settings", nargs="+", metavar="NAME", help="only these settings")
    parser.add_argument("--plan", action="store_true", help="state the runs, disk, memory and time, then stop")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--workers", type=int, help="runs at a time on this machine (default: what fits)")
    place.add_argument("--slurm", nargs="*", metavar="OPTION=VALUE", help="submit to Slurm, with these sbatch options")


def run(args: argparse.Namespace) -> None:
    from toyshift.project import find_study
    from toyshift.study import pipeline
    from toyshift.study.params import Study
    from toyshift.study.workers import Slurm

    study = Study.load(find_study(args.study))
    if args.table and args.table not in study.tables:
        raise UserError(f"The study {study.study} has no table {args.table!r}. It has: {', '.join(study.tables)}.")
    settings = study.tables[args.table] if args.table else list(dict.fromkeys(args.settings or study.settings))
    if unknown := [name for name in settings if name not in study.settings]:
        raise UserError(f"The study {study.study} has no setting {unknown[0]!r}. It has: {', '.join(study.settings)}.")
    options = {name: value or True for name, _, value in (option.partition("=") for option in args.slurm or [])}
    slurm = None if args.slurm is None else Slurm(study.slurm | options)
    pipeline.run(study, settings, args.workers, slurm, args.plan)
