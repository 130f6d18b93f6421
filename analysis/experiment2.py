# %% [markdown]
# # Experiment 2: scrambled web labels

# %%
from analysis._paper import Part, one
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.table import number

# %% tags=["parameters"]
out = "paper/generated/experiment2"

# %%
part = Part(out)
part.table("experiment2", "Experiment 2.")


# %%
def sentences(rows):
    without, under = (one(rows, setting=name) for name in ("scrambled", "scrambled-class-aligned"))
    if without and under:
        true, assigned = (
            " to ".join(number(float(row[pairs + UNPRUNED])) for row in (without, under)) for pairs in ("", "assigned_")
        )
        yield f"Class alignment takes overlap per point from {true} for true pairs, and from {assigned} for assigned."


part.findings("experiment2", sentences)
