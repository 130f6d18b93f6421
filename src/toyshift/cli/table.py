import argparse
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toyshift.report.records import Records


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="the table; without a name, list them")
    parser.add_argument("--study", help="a study's name or folder (default: demo; for claims and evidence, all)")
    parser.add_argument("--csv", action="store_true", help="every value as CSV, in place of the formatted table")


def records(folder: Path) -> "Records":
    from toyshift.report.records import Records
    from toyshift.study.params import Study

    return Records(Study.load(folder).model_dump(mode="json"))


def run(args: argparse.Namespace) -> None:
    from toyshift.project import ROOT_STUDY, find_study, studies
    from toyshift.report import tables

    if not args.name:
        print(*tables.available(records(find_study(args.study or ROOT_STUDY))), sep="\n")
        return
    if args.name in tables.ACROSS_STUDIES and not args.study:
        table = tables.ACROSS_STUDIES[args.name](*map(records, studies().values()))
    else:
        table = tables.build(records(find_study(args.study or ROOT_STUDY)), args.name)
    if args.csv:
        sys.stdout.write(table.csv())
    else:
        wrapper = textwrap.TextWrapper(110, break_on_hyphens=False)
        source = "\n".join(map(wrapper.fill, table.source.splitlines()))
        print(source, table.text(), wrapper.fill(table.legend), sep="\n\n")
