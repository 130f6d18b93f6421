# %% [markdown]
# # Experiment 1: consistent labels, and five alignment signals

# %%
from analysis._paper import Part, change, one
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.table import number

# %% tags=["parameters"]
out = "paper/generated/experiment1"

# %%
part = Part(out)
part.table("experiment1", "Experiment 1.")
part.table("mmd", "Two kinds of global alignment.")


# %%
def sentences(rows):
    text, code = (one(rows, setting=name) for name in ("aligned", "aligned-joint-mmd"))
    toys, web = (change(code[key] - text[key]) for key in ("toy_accuracy", "web_accuracy"))
    yield f"With the joint MMD, accuracy is {toys} on toys and {web} on the web."
    yield f"Overlap per point is {number(float(code[UNPRUNED]))}, against {number(float(text[UNPRUNED]))}."


part.findings("mmd", sentences)
