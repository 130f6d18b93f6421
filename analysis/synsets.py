# %% [markdown]
# # The candidate synsets of IN-12 (the main paper's Figure 6)

# %%
import pandas as pd

from analysis._paper import Part
from toyshift.report.table import Column, Table

# %% tags=["parameters"]
out = "paper/generated/synsets"

# %%
part = Part(out)
synsets = pd.read_csv("data/synsets.csv", keep_default_na=False)
used, left_out = synsets[synsets["used"] == 1], synsets[synsets["used"] == 0]

# %%
kept = used.groupby("class")["synset"].agg(", ".join).reset_index().to_dict("records")
part.panels(
    "synsets",
    [("", Table(kept, [Column("class", "Class"), Column("synset", "Synsets")], "", ""))],
    f"**IN-12's synsets.** The {len(used)} of the {len(synsets)} published candidates that our importer uses.",
)
columns = [Column(key, key.capitalize()) for key in ("class", "synset", "lemma", "reason")]
part.panels(
    "left-out",
    [("", Table(left_out.to_dict("records"), columns, "", ""))],
    f"**The other {len(left_out)} candidates.** The choice and its reasons are model-labelled: a language model "
    "made them. Lemmas are WordNet's.",
)
