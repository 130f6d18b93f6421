"""`toyshift study`: write an ordinary study for two folders, run it, and report."""

import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import yaml

from toyshift.data.folders import Folders, check_outside
from toyshift.data.pack import Pack
from toyshift.data.pair import Listings, list_pair, title
from toyshift.data.raw import is_junk
from toyshift.domains import DOMAINS, Domain
from toyshift.errors import UserError
from toyshift.files import atomic, write_json
from toyshift.own import defaults, preflight
from toyshift.own.names import domain_names
from toyshift.project import OWN_STUDY, read_params
from toyshift.store.packs import StoredPack
from toyshift.store.params import Study
from toyshift.store.schema import RunRecord
from toyshift.store.standing import setting_edits
from toyshift.study import packing, runner
from toyshift.study.handover import write_pipeline
from toyshift.study.plan import make_plan
from toyshift.study.schedule import jobs_for, runs_of
lazy from toyshift.learn.hardware import gpus
lazy from toyshift.own.page import write_page

MARK = "toyshift-study.json"  # says that `toyshift study` made the folder
Params = dict[str, Any]
Finished = dict[tuple[str, int], RunRecord]  # by setting and seed


@dataclass(frozen=True)
class Request:
    """What was asked for. None means what the folder's study has, or else the default."""

    rows: dict[Domain, dict[str, Any]]  # of `packs`, with no size
    out: Path
    names: list[str] | None = None
    settings: list[str] | None = None
    seeds: int | None = None
    steps: int | None = None
    size: int | None = None
    width: int | None = None
    timm: str | None = None
    dry_run: bool = False


def run_study(request: Request) -> Path | None:
    """The report's path, or None after a dry run."""
    out = request.out
    _check_ours(out)
    stored = read_params(out) if (out / "params.yaml").exists() else None
    finished = _finished(Study.load(out)) if stored else {}
    known = [*(defaults.SETTINGS | (stored["settings"] if stored else {})), "all"]
    if unknown := [name for name in request.settings or [] if name not in known]:
        raise UserError(f"There is no setting {unknown[0]!r}. Choose from: {', '.join(known)}.")
    if stored and not request.timm:  # else a study that starts afresh would lose its model
        request = replace(request, timm=stored["recipes"]["main"].get("encoder"))
    start = _continued(request, stored, finished) if stored else None
    rows = {domain: (start["packs"][domain] if start else {}) | request.rows[domain] for domain in DOMAINS}
    sources = {domain: Folders.model_validate({"size": 8} | row) for domain, row in rows.items()}  # any size lists
    listings = list_pair(sources)
    check_outside(sources, out)
    params = _as_asked(start or _new_params(request, listings), request, finished)
    study = Study.of(params, out)
    preflight.tell_found(sources, listings, study.names)
    if request.dry_run:
        _rehearse(study, listings, finished)
        return None

    if not (out / MARK).exists():
        write_json(out / MARK, {"format": 1})
    with runner.locked(out):
        if due := _due_pack(study):
            packing.pack(due, check=partial(_check_same_images, study, finished))
        _tell(study, listings, _stored_packs(study), finished)
        if params != stored:  # else the user's comments stay
            with atomic(out / "params.yaml") as scratch:
                scratch.write_text(yaml.safe_dump(params, sort_keys=False, default_flow_style=None), encoding="utf-8")
        write_pipeline(out)
        runner.complete(study, runner.Order(list(study.settings)))

        return write_page(study)


def _check_ours(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise UserError(f"--out {out} is a file. Give a new or empty folder.")
    if out.exists() and not (out / MARK).exists() and not all(is_junk(path.name) for path in out.iterdir()):
        raise UserError(f"--out {out} is not empty, and `toyshift study` did not make it. Give a new or empty folder.")
    if not (out / "params.yaml").exists() and any(out.glob("*/**/runs/*/record.json")):
        raise UserError(f"--out {out} holds results, but its params.yaml is gone. Put it back, or give another --out.")


def _finished(study: Study) -> Finished:
    paths = {(run.setting, run.seed): run.published("runs") / "record.json" for run in runs_of(study, study.settings)}
    return {run: RunRecord.read(path) for run, path in paths.items() if path.exists()}


def _recipe_asked(request: Request) -> dict[str, Any]:
    asked = {"steps": request.steps, "width": request.width, "encoder": request.timm}
    return {key: value for key, value in asked.items() if value}


def _continued(request: Request, stored: Params, finished: Finished) -> Params | None:
    """The stored parameters, unless others are asked for while there is nothing to lose."""
    had = stored["recipes"]["main"] | {"size": stored["packs"]["toy"]["size"]}
    asked = _recipe_asked(request) | {"size": request.size or had["size"]}
    changed = [_as_option(key, had.get(key), value) for key, value in asked.items() if value != had.get(key)]
    before, now = ([rows[domain]["path"] for domain in DOMAINS] for rows in (stored["packs"], request.rows))
    if not finished:
        return None if changed or before != now else stored
    if before == now[::-1]:
        raise UserError(f"The folders are swapped: the study in {request.out} has {before[0]} as TOY_DIR.")
    if changed:
        raise UserError(f"The study in {request.out} was run with {'; '.join(changed)}. Give another --out.")
    return stored


def _as_option(key: str, had: Any, asked: Any) -> str:
    option = "--timm" if key == "encoder" else f"--{key}"
    return f"{option} {had}, not {asked}" if had else f"no {option}"


def _new_params(request: Request, listings: Listings) -> Params:
    chosen = defaults.choose(listings, joblib.cpu_count(), gpus(), request.size, request.timm)
    return {
        "study": OWN_STUDY,
        "title": "",
        "root": ".",
        "seeds": list(range(defaults.FROZEN_SEEDS if request.timm else 1)),
        "matched": True,
        "packs": {domain: {"size": chosen["size"]} for domain in DOMAINS},
        "recipes": {"main": chosen["recipe"] | _recipe_asked(request)},
        "settings": {},
        "tables": {},
        "measured": [],
        "measure": chosen["measure"],
        "intervals": "crossed",
    }


def _as_asked(params: Params, request: Request, finished: Finished) -> Params:
    """Finished runs always stay in the study."""
    params = {"probed": [], "probe": {}} | params  # dvc.yaml names them
    if request.names or "names" not in params:
        params["names"] = domain_names(request.rows, request.names)
    params = {key: params[key] for key in Study.model_fields if key in params}
    params["title"] = " and ".join(title(Path(row["path"])) for row in request.rows.values())
    params["packs"] = params["packs"] | {domain: params["packs"][domain] | request.rows[domain] for domain in DOMAINS}
    if request.seeds:
        params["seeds"] = sorted({*range(request.seeds), *(seed for _, seed in finished)})
    names = set(request.settings or params["settings"] or ["all"]) | {setting for setting, _ in finished}
    return defaults.with_settings(params, names | set(defaults.SETTINGS) if "all" in names else names)


def _due_pack(study: Study) -> StoredPack | None:
    packs = (StoredPack(study, domain) for domain in DOMAINS)
    return next((stored for stored in packs if packing.is_due(stored, upgrade=False)), None)


def _stored_packs(study: Study) -> packing.Packs:
    return {domain: Pack(StoredPack(study, domain).folder) for domain in DOMAINS}


def _check_same_images(study: Study, finished: Finished, packs: packing.Packs) -> None:
    for domain in DOMAINS:
        seen = {record.data[domain].digest for record in finished.values()}
        if domain in packs and seen and packs[domain].info["digest"] not in seen:
            raise UserError(
                f"The images in {study.packs[domain]['path']} are not those that the study in {study.folder} was run "
                "on: files were added, removed, renamed or changed, or are read differently now. Its results stay as "
                f"they are. Give another --out, or train all its runs again with: {study.command()}"
            )


def _rehearse(study: Study, listings: Listings, finished: Finished) -> None:
    """The preflight and the plan, with nothing written to the study."""
    with tempfile.TemporaryDirectory(prefix="toyshift-") as scratch:
        packs = _stored_packs(study)
        if (due := _due_pack(study)) and not due.revision:
            packs = packing.build(due, Path(scratch))
            _check_same_images(study, finished, packs)
        done = _tell(study, listings, packs, finished)
        left = [run for run in runs_of(study, study.settings) if (run.setting, run.seed) not in done]
        if left:
            elsewhere = study.model_copy(update={"folder": Path(scratch)})
            print(make_plan(elsewhere, packs, [], jobs_for(left, again=True)).text)
    print("This was a dry run: nothing was written.")


def _tell(study: Study, listings: Listings, packs: packing.Packs, finished: Finished) -> set[tuple[str, int]]:
    """What packing found, the recipe, and the runs that stand. Gives those."""
    preflight.tell_packed(listings, {domain: packs[domain] for domain in DOMAINS}, study.names)
    recipe = next(iter(study.settings.values())).recipe
    network = f"on a frozen {recipe.encoder}" if recipe.encoder else f"{recipe.stem} stem"
    print(
        f"Recipe: {packs['toy'].info['size']} px, width {recipe.width}, {network}, {recipe.steps:,} steps, "
        f"{recipe.batch} images of each domain a step",
        flush=True,
    )
    done = {(setting, seed) for (setting, seed), run in finished.items() if not setting_edits(study, setting, run)}
    if done:
        print(f"Runs already trained: {len(done)} of {len(study.settings) * len(study.seeds)}", flush=True)
    if edited := len(finished) - len(done):
        print(f"Runs to train again, keeping the old ones, since params.yaml has changed: {edited}", flush=True)
    return done
