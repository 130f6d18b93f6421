# %% [markdown]
# # Ours beside the published values, in one figure

# %%
from analysis._paper import Part, recorded, reported
from toyshift.report import claim_figures

# %% tags=["parameters"]
out = "paper/generated/glance"

# %%
tables = [recorded(name) for name in ("experiment1", "experiment2", "experiment3", "toddlernet")]
rows = {
    study.name: [row for table in tables if study.name in table for row in table[study.name].rows]
    for study in reported()
}
studies = [study for study in reported() if rows[study.name]]
Part(out).images(
    "glance",
    {"glance.svg": claim_figures.glance(studies, rows)} if studies else {},
    "**Published against ours.** Lines are 95% intervals over seeds, and for accuracy also over test objects. "
    "Overlap is unpruned, on an asinh scale. The last rows follow ToddlerNet, whose toy test frames show objects seen "
    "in training. Stand-in data can share a pattern with the published values, but cannot confirm or refute them.",
)
