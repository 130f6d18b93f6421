"""`toyshift stage`: one stage of dvc.yaml, in the study's folder."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "DVC calls this in a study's folder. To run a study, use `toyshift run` or `dvc repro`."
    parser.add_argument("kind", choices=["pack", "train", "measure", "probe", "analysis"])
    parser.add_argument("name", help="the pack, setting or notebook")
    parser.add_argument("seed", type=int, nargs="?", default=0)


def run(args: argparse.Namespace) -> None:
    if args.kind == "analysis":
        from toyshift.study.notebook import run_notebook

        run_notebook(Path.cwd(), args.name)
        return
    from toyshift.study import stages
    from toyshift.study.params import Study

    study = Study.load(Path.cwd())
    if args.kind == "pack":
        stages.pack(study, args.name)
    else:
        stages.Stage(args.kind, args.name, args.seed)(study)
