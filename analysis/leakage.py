# %% [markdown]
# # Splits by object, clip and frame

# %%
from analysis._paper import Part, change, one
from toyshift.report import figures

# %% tags=["parameters"]
out = "paper/generated/leakage"

# %%
part = Part(out)
part.table("leakage", "Leakage.")
part.figure("leakage", "leakage", figures.leakage, "**Accuracy under each split**, with 95% intervals.")


# %%
def sentences(rows):
    for split in ("frame", "clip"):
        if gain := one(rows, split=split).get("gain"):
            yield f"Accuracy under a split by {split}, against unseen objects, is {change(gain)}."


part.findings("leakage", sentences)
