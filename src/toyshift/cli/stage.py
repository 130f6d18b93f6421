"""`toyshift stage`: one stage of dvc.yaml, in the study's folder."""

import argparse
from pathlib import Path

lazy from toyshift.own.page import refresh_page
lazy from toyshift.store.params import Study
lazy from toyshift.study.handover import watch_folders
lazy from toyshift.study.runner import refuse_if_locked
lazy from toyshift.study.stages import VERBS, PackStage, RunStage
lazy from toyshift.study.summary import write_summary


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "DVC calls this in a study's folder. To run a study, use `toyshift run` or `dvc repro`."
    parser.add_argument("kind", choices=["pack", "train", "measure", "probe", "summary"])
    parser.add_argument("name", nargs="?", default="", help="the pack or setting")
    parser.add_argument("seed", type=int, nargs="?", default=0)


def run(args: argparse.Namespace) -> None:
    study = Study.load(Path.cwd())
    refuse_if_locked(study.folder)  # it is not held, since DVC may run stages side by side
    if args.kind == "pack":
        PackStage(args.name)(study)
        watch_folders(study)
    elif args.kind == "summary":
        write_summary(study)
        if study.matched:
            refresh_page(study.folder)
    else:
        kinds = {verb: kind for kind, verb in VERBS.items()}
        RunStage(kinds[args.kind], args.name, args.seed)(study)
