"""A made-up study in which, seed by seed, every claim is true or every claim is false."""

import math

from report import made_up

from toyshift import load
from toyshift.report.comparisons import SIGNALS

MAIN = {
    "toy": {"domains": ["toy"]},
    "joint": {},
    "aligned": {"alignment": "global"},
    "class-aligned": {"alignment": "class"},
    "diverged": {"alignment": "diverged"},
    "class-diverged": {"labels": "different"},
    "scrambled": {"labels": "scrambled"},
    "scrambled-class-aligned": {"labels": "scrambled", "alignment": "class"},
    "two-heads": {"labels": "two-heads"},
    "two-heads-aligned": {"labels": "two-heads", "alignment": "global"},
}
TABLES = {"experiment1": MAIN} | {name: made_up.TABLES[name] for name in ("toddlernet", "objectives", "views")}
# For each seed, 1 if every claim is true in it, and -1 if every claim is false.
TRUTHS = {"supported": (1, 1, 1), "contradicted": (-1, -1, -1), "inconclusive": (1, -1, 1)}


def write_claimed(folder, truths, tables=TABLES, web_points=50, **changes):
    def accuracy(setting, domain, seed):
        true = truths[seed]
        if setting.objects:
            return round(50 + 4 * true * math.log2(setting.views / setting.objects))
        if setting.recipe.batch < 128:
            return 50 + true * ((8 if setting.objective == "supcon" else -8) + (18 if domain == "toy" else -18))
        if setting.labels == "two-heads":
            return 50 + 15 * true * (setting.alignment == "global")
        if len(setting.domains) == 1:
            return 50 - 15 * true
        return 50 - 25 * (true < 0 and (setting.labels, setting.alignment) != ("consistent", "none"))

    def measure(study, name, seed):
        true, place = truths[seed], list(MAIN).index(name)
        overlap = -8 + true * {"aligned": 9, "class-aligned": 8, "diverged": -40, "class-diverged": -30}.get(name, 0)
        assigned = overlap + 9 * (true < 0 and name == "scrambled-class-aligned")
        density = {"toy": 100 + place, "web": (100 + place) * 2.0**true}
        again = {made_up.UNPRUNED: true * overlap, "density": {key: value**true for key, value in density.items()}}
        layouts = {key: [value, value, again["density"][key]] for key, value in density.items()}
        return made_up.measure(study, name, seed) | {
            made_up.UNPRUNED: overlap,
            f"assigned_{made_up.UNPRUNED}": assigned,
            "density": density,
            "classes": {"cup": {"toy": {"n": 50}, "web": {"n": web_points}}},
            "per_seed": {made_up.UNPRUNED: [overlap, overlap, true * overlap], "density": layouts},
            "full_space": {"class_mixing": {"value": 0.5 + true * overlap / 100}},
            "audit": {"other_layout": again, "half_points": again}
            | {"shifts": {"distance": [0, 1, 2], made_up.UNPRUNED: [0, -true, -5 * true]}},
        }

    def probes(setting, seed):
        lead = 0.1 * truths[seed] * (setting.objective == "supcon")
        shares = {f"{d}_probe": 0.5 + lead for d in ("toy", "web")} | {
            f"{d}_within": 0.5 - lead for d in ("toy", "web")
        }
        return shares | {"view_neighbour": 0.2 * (truths[seed] > 0)}

    audited = {"measure": {"audited": ["joint", *SIGNALS]}} if "experiment1" in tables else {}
    made_up.write_study(folder, tables, range(len(truths)), accuracy, measure, probes, **audited, **changes)
    return load(folder)
