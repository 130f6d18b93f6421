# %% [markdown]
# # Cross-entropy against SupCon, with all else equal

# %%
from analysis._paper import Part, change, one
from toyshift.report import figures
from toyshift.report.table import number

# %% tags=["parameters"]
out = "paper/generated/objectives"

# %%
part = Part(out)
part.table("objectives", "Objectives.")
part.figure("objectives", "objectives", figures.objectives, "**What each objective leaves in the features.**")


# %%
def sentences(study, rows):
    for domain, other in (("toy", "web"), ("web", "toy")):
        plain, supcon = (one(rows, domain=domain, objective=name) for name in ("cross-entropy", "supcon"))
        if plain and supcon:
            difference = change(supcon["accuracy"] - plain["accuracy"])
            yield f"Trained on the {domain} domain, SupCon's accuracy, against cross-entropy's, is {difference}."
            own = [number(row[f"{domain}_probe"]) for row in (supcon, plain)]
            yield f"Under the same probe they score {own[0]}% and {own[1]}%."
            shares, probes = ([row[key] for row in (supcon, plain)] for key in ("within_share", f"{other}_probe"))
            yield (
                f"SupCon leaves {number(shares[0], '.0%')} of the variance within classes, against "
                f"{number(shares[1], '.0%')}, and its {other} probe scores {number(probes[0])}%, "
                f"against {number(probes[1])}%."
            )


part.findings("objectives", sentences)
