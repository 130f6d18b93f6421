# %% [markdown]
# # Experiment 2: scrambled web labels

# %%
from analysis._paper import Part, one
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.table import number, shown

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


# %%
def mixing(rows):
    cells = [
        one(rows, setting=f"scrambled-{kind}aligned", pairs="as assigned").get("class_mixing")
        for kind in ("", "class-")
    ]
    if all(cells):
        yield f"It is {shown(cells[0], '.2f')} with global alignment, and {shown(cells[1], '.2f')} by class."


part.findings("alignment", mixing, "mixing.md")
