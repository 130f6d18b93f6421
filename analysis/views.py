# %% [markdown]
# # What a new object is worth in views

# %%
from analysis._paper import Part, change
from toyshift.report import figures
from toyshift.report.table import number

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
def sentences(study, rows):
    for row in rows:
        if "difference" in row and row["tested_on"] == "toy":
            objects, views = (number(row[key].value, "+.1f") for key in ("objects_gain", "views_gain"))
            name = figures.OBJECTIVES[row["objective"]][0].replace("Cross", "cross")
            yield (
                f"With {name}, the gain in accuracy on unseen toys from twice the objects, against that from twice "
                f"the views, is {change(row['difference'])}."
            )
            yield f"The two gains are {objects} and {views} points."


part.findings("worth", sentences)
