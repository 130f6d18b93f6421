"""The options that choose a study and some of its settings."""

import argparse
from typing import TYPE_CHECKING

from toyshift.errors import UserError

if TYPE_CHECKING:
    from toyshift.study.params import Study


def add_selection(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--study", default="demo", help="a study's name or folder (default: demo)")
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--table", help="only the runs that this table needs")
    part.add_argument("--settings", nargs="+", metavar="NAME", help="only these settings")


def selection(args: argparse.Namespace) -> tuple["Study", list[str]]:
    from toyshift.project import find_study
    from toyshift.study.params import Study

    study = Study.load(find_study(args.study))
    if args.table and args.table not in study.tables:
        raise UserError(f"The study {study.study} has no table {args.table!r}. It has: {', '.join(study.tables)}.")
    settings = study.tables[args.table] if args.table else list(dict.fromkeys(args.settings or study.settings))
    if unknown := [name for name in settings if name not in study.settings]:
        raise UserError(f"The study {study.study} has no setting {unknown[0]!r}. It has: {', '.join(study.settings)}.")
    return study, settings
