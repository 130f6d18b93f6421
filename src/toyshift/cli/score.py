"""`toyshift score`: measure how a file of features aligns across two domains."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help=".npz (features, labels, domains, optional groups), or a CSV, TSV or Parquet table "
        "(label, domain, optional group, and numeric features)",
    )
    for role in ("label", "domain", "group"):
        add(f"--{role}", metavar="COLUMN", help=f"the column or array with each row's {role} (default: {role})")
    add("--embedded", action="store_true", help="the features are 2-D points already: skip UMAP")
    add("--json", action="store_true", help="print the whole record as JSON")
    add("--out", type=Path, metavar="DIR", help="also write the record, tables and plots there")
    add("--ignore", nargs="+", default=[], metavar="COLUMN", help="columns that are not features")
    add("--keep", nargs="+", default=[], metavar="COLUMN", help="columns that look like an index but are features")
    add("--cap", type=int, metavar="N", help="most points used of each class in each domain (default: 1500)")
    add("--seeds", type=int, metavar="N", help="number of UMAP seeds (default: 3)")
    add("--neighbours", type=int, metavar="N", help="UMAP's neighbours (default: 200)")
    add("--layout", choices=["adam", "lab"], help="UMAP's optimiser; lab is the paper's (default: adam)")


def run(args: argparse.Namespace) -> None:
    from toyshift.scoring import score
    from toyshift.scoring.result import check_free

    if args.out:
        check_free(args.out)
    options = {key: value for key in ("cap", "seeds", "neighbours", "layout") if (value := vars(args)[key]) is not None}
    result = score(
        args.file,
        args.label,
        args.domain,
        args.group,
        embedded=args.embedded,
        ignore=args.ignore,
        keep=args.keep,
        **options,
    )
    print(result.to_json() if args.json else result)
    if args.out:
        result.save(args.out)
