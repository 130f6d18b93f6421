# %% [markdown]
# # What a new object is worth in views

# %%
from analysis._paper import Part
from toyshift.report import figures
from toyshift.report.table import shown
from toyshift.report.toddlernet_tables import NAMES

# %% tags=["parameters"]
out = "paper/generated/views"

# %%
part = Part(out)
part.table("views", "The whole grid.")
part.table("worth", "Objects against views.")
part.figure(
    "views",
    "views",
    figures.views,
    "**Spreading a fixed budget over more objects.** Along a line, each doubling of objects halves their views. "
    "Bands are 95% intervals.",
)
part.figure(
    "worth",
    "views",
    figures.worth,
    "**What a new object is worth in views.** Each disc is a training set, with its accuracy on unseen toys in "
    "percent. Grey lines join equal accuracy under the fit: upright lines would mean that only objects count, and "
    "level ones that only views do.",
)


# %%
def sentences(rows):
    for row in rows:
        if "difference" in row and row["tested_on"] == "toy":
            objects, views = (shown(row[key], "+.1f") for key in ("objects_gain", "views_gain"))
            yield f"With {NAMES[row['objective']]}, doubling objects gives {objects} points, and views {views}."


part.findings("worth", sentences)
