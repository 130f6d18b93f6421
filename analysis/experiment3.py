# %% [markdown]
# # Experiment 3: a head for each domain

# %%
from analysis._paper import Part

# %% tags=["parameters"]
out = "paper/generated/experiment3"

# %%
Part(out).table("experiment3", "Experiment 3.")
