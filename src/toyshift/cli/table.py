import argparse
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toyshift.report.records import Records


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="the table; without a name, list them")
    parser.add_argument("--study", default="demo", help="a study's name or folder (default: demo)")
    parser.add_argument("--csv", action="store_true", help="every value as CSV, in place of the formatted table")


def records(folder: Path) -> "Records":
    from toyshift.report.records import Records
    from toyshift.study.params import Study

    return Records(Study.load(folder).model_dump(mode="json"))


def run(args: argparse.Namespace) -> None:
    from toyshift.project import find_study
    from toyshift.report import tables

    study = records(find_study(args.study))
    if not args.name:
        print(*tables.available(study), sep="\n")
        return
    table = tables.build(study, args.name)
    if args.csv:
        sys.stdout.write(table.csv())
    else:
        wrapper = textwrap.TextWrapper(110, break_on_hyphens=False)
        print(wrapper.fill(table.source), table.text(), wrapper.fill(table.legend), sep="\n\n")
