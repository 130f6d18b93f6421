# %% [markdown]
# # The feature space of every setting

# %%
from analysis._paper import Part
from toyshift.report import figures

# %% tags=["parameters"]
out = "paper/generated/embeddings"

# %%
part = Part(out)
part.table("alignment", "Full-space measures.")
part.table("clusters", "Pruning and overlap.")
part.figure(
    "umap-domains",
    "clusters",
    lambda study: figures.umaps(study, by="domain"),
    "**UMAP of each setting's features, by domain.** Training points, with the first UMAP seed. "
    "Distances between separate clusters mean little.",
    "png",
)
part.figure("umap-classes", "clusters", figures.umaps, "**The same embeddings, by true class.**", "png")
