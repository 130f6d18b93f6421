"""A study with made-up records, whose every value follows from a rule that a test can state."""

import math
import uuid

import numpy as np
import pandas as pd
import yaml

from toyshift.files import digest, write_csv, write_json
from toyshift.identity import REVISIONS
from toyshift.store.params import Study
from toyshift.store.standing import scoring_key

CLASSES = ["cup", "$x_1$ <b>"]
OBJECTS, VIEWS = 5, 10  # test toys of a class, and images of each; the web has as many images
EXPERIMENTS = {
    "experiment1": {"toy": {"domains": ["toy"]}, "joint": {}, "aligned": {"alignment": "global"}},
    "experiment2": {"scrambled": {"labels": "scrambled", "search": {"grid": {"learning_rate": [0.1, 0.01, 9.0]}}}},
    "experiment3": {"two-heads": {"labels": "two-heads"}},
}
UNPRUNED = "overlap_all_points_per_point"
GOALS = ("cross-entropy", "supcon")
CELLS = {
    f"{goal}-{domain}": {"objective": goal, "domains": [domain], "recipe": {"batch": 32 if goal == "supcon" else 64}}
    for goal in GOALS
    for domain in ("toy", "web")
}
TABLES = EXPERIMENTS | {
    "toddlernet": CELLS,
    "objectives": CELLS,
    "leakage": {f"by-{split}": {"domains": ["toy"], "split": split} for split in ("object", "frame")},
    "views": {
        f"{goal}-{objects}x{views}": {"objective": goal, "domains": ["toy"], "objects": objects, "views": views}
        for goal in GOALS
        for objects, views in [(1, 4), (2, 2), (4, 1), (1, 16), (4, 4), (16, 1)]
    },
}


def accuracy(setting, domain, seed):
    """Doubling the objects adds 6 points, and doubling the views 2. A seed adds its number, and a leak 20."""
    doublings = 6 * math.log2(setting.objects or 1) + 2 * math.log2(setting.views or 1)
    return round({"toy": 60, "web": 40}[domain] + doublings + seed + 20 * (setting.split == "frame"))


def measure(study, name, seed):
    overlaps = {"overlap": -150.0, "overlap_per_point": -3.0 - seed, "pooled_overlap_per_point": -1.0}
    overlaps |= {"overlap_all_points": -100.0, "overlap_all_points_per_point": -2.0 - seed}
    overlaps |= {f"assigned_{key}": value + 3 for key, value in overlaps.items()}
    keys = ("class_mixing", "neighbour_accuracy", "domain_mixing", "domain_probe_error")
    full_space = {key: {"value": 0.4, "interval": [0.3, 0.5]} for key in keys}
    return overlaps | {
        "options": study.measure.model_dump(),
        "density": {"toy": 500.0, "web": 1000.0},
        "share_kept": {"toy": 0.9, "web": 1.0},
        "classes": {label: {"toy": {"n": 50}, "web": {"n": 200}} for label in CLASSES},
        "chance": {UNPRUNED: -40.0, "density": {"toy": 20.0, "web": 30.0}},
        "ceiling": {UNPRUNED: 1.5},
        "spread": dict.fromkeys(overlaps, 0.5),
        "full_space": full_space,
        "assigned_full_space": full_space,
    }


def probes(setting, seed):
    """Each score's share, which every object has alike."""
    return {"toy_probe": 0.7, "web_probe": 0.7, "toy_within": 0.25, "web_within": 0.25, "object": 0.7}


def write_study(folder, tables=TABLES, seeds=(0, 1), accuracy=accuracy, measured=measure, probed=probes, **changes):
    settings = {name: row for rows in tables.values() for name, row in rows.items()}
    params = {
        "study": "made-up",
        "title": "made-up records",
        "root": ".",
        "seeds": list(seeds),
        "packs": {"toy": {"source": "folders"}, "web": {"source": "folders"}},
        "settings": settings,
        "tables": {name: list(rows) for name, rows in tables.items()},
        "measured": [name for table in EXPERIMENTS for name in tables.get(table, [])],
        "probed": list(tables.get("toddlernet", [])),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "params.yaml").write_text(yaml.safe_dump(params | changes, sort_keys=False))
    study = Study.load(folder)
    for name in study.every_setting if study.optional else settings:
        for seed in study.holding(name).seeds:
            write_run(study.holding(name), name, seed, accuracy, measured, probed)
    return folder


def write_run(study, name, seed, accuracy, measured=measure, probed=probes):
    setting, search = study.settings[name], None
    if setting.search:
        scores = [{"toy": 50.0, "web": 30.0}, {"toy": 55.0, "web": 35.0}, None]
        rates = zip(setting.search.grid["learning_rate"], scores, strict=True)
        trials = [{"values": {"learning_rate": rate}, "validation_accuracy": score} for rate, score in rates]
        search = {"chosen": trials[1]["values"], "trials": trials}
        setting = setting.with_recipe(search["chosen"])
    scores = {domain: float(accuracy(setting, domain, seed)) for domain in ("toy", "web")}
    images = len(CLASSES) * OBJECTS * VIEWS
    answers = [
        (domain, CLASSES[n * 2 // images], n // VIEWS if domain == "toy" else n, int(n * 37 % images < score))
        for domain, score in scores.items()
        for n in range(images)
    ]
    data = {
        domain: {"title": f"{domain} pictures", "digest": "abc", "size": 8, "train_images": 2000, "train_objects": 20}
        | {"test_images": images, "test_objects": objects, "test_objects_seen": objects * (setting.split == "frame")}
        for domain, objects in {"toy": images // VIEWS, "web": images}.items()
    }
    record = {"accuracy": scores, "classes": CLASSES, "data": data, "search": search, "setting": setting.model_dump()}
    record |= {"hardware": {"device": "abacus", "precision": "float32"}, "code": {"digest": REVISIONS["train"]}}
    record |= {"own_head_accuracy": scores, "training_accuracy": {"toy": 99.0 - seed}, "web_labels": [1, 0]}
    series = ["supcon", *(f"{setting.domains[0]}_{kind}" for kind in ("cross_entropy", "accuracy"))]
    curves = pd.DataFrame(
        [{"phase": "network", "step": step, "series": kind, "value": 9 / step} for kind in series for step in (1, 2)]
    )

    def write(kind, values, **files):
        folder = study.results / kind / f"{name}-{seed}"
        key = "" if kind == "runs" else scoring_key(study, kind, study.results / "runs" / folder.name)
        write_json(folder / "record.json", {"format": 1, "key": key, "run": digest("", scores)} | values)
        for file, table in files.items():
            write_csv(folder / (f"{file}.csv" + ".gz" * (file != "curves")), table)
        return folder

    predictions = pd.DataFrame(answers, columns=["domain", "class", "object", "correct"])
    # The web head, whose labels are swapped, knows the toys of the first class and no other.
    predictions = predictions.assign(target=predictions["class"].map(CLASSES.index), web_head=1)
    folder = write("runs", record, predictions=predictions, curves=curves)
    write_json(folder / "timing.json", {"format": 1, "seconds": 60, "finished": uuid.uuid4().hex})
    x, y = np.random.default_rng(seed).uniform(-1, 1, (2, 20))
    points = pd.DataFrame({"label": CLASSES * 10, "split": "train", "group": "a", "view": "top", "x": x, "y": y})
    if name in study.measured:
        write("measures", measured(study, name, seed), embedding=points.assign(domain=["toy"] * 10 + ["web"] * 10))
    if name in study.probed:
        score, parts = {"accuracy": 0.7, "chance": 0.5}, {"within": 0.1, "between": 0.3, "within_share": 0.25}
        values = {"probe": dict.fromkeys(scores, score), "variance": dict.fromkeys(scores, parts), "object": score}
        values |= {"view": None, "view_reason": "it needs two named views", "options": study.probe.model_dump()}
        shares = probed(setting, seed)
        values["across"] = {side: {"accuracy": shares.get(f"{side}_across"), "chance": 0.5} for side in scores}
        rows = [(score, "cup", n, 10 * share, 10) for score, share in shares.items() for n in range(OBJECTS)]
        answers = pd.DataFrame(rows, columns=["score", "class", "object", "part", "whole"])
        embedding = points.assign(domain=setting.domains[0])
        write("probes", values | {"answers": list(shares)}, embedding=embedding, answers=answers)
