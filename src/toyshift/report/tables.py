"""Which tables a study has, and building one by name."""

from collections.abc import Callable
from functools import partial

from toyshift.errors import UserError
from toyshift.report.alignment_tables import alignment, clusters, design, experiment, search
from toyshift.report.claim_tables import claims, evidence
from toyshift.report.records import Records
from toyshift.report.table import Table
from toyshift.report.toddlernet_tables import leakage, objectives, toddlernet, views, worth

TODDLERNET = {"toddlernet": toddlernet, "objectives": objectives, "leakage": leakage, "views": views}
ACROSS_STUDIES = {"claims": claims, "evidence": evidence}


def available(study: Records) -> dict[str, Callable[[Records], Table]]:
    """The tables in params.yaml, then those that follow from them. Any other name gets the experiments' columns."""
    params = study.params
    found: dict[str, Callable[[Records], Table]] = {
        name: TODDLERNET.get(name, partial(experiment, name=name)) for name, rows in params["tables"].items() if rows
    }
    if "views" in found:
        found["worth"] = worth
    if params["measured"]:
        found |= {"alignment": alignment, "clusters": clusters}
    if {"experiment1", "experiment2", "experiment3"} & set(found):
        found["design"] = design
    if any(setting["search"] for setting in params["settings"].values()):
        found["search"] = search
    return found | {name: table for name, table in ACROSS_STUDIES.items() if name not in found}


def build(study: Records, name: str) -> Table:
    if name not in (tables := available(study)):
        raise UserError(
            f"The study {study.name} has no table {name!r}. It has: {', '.join(tables)}. Or give another --study."
        )
    return tables[name](study)
