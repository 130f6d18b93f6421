# %% [markdown]
# # Experiment 3: a head for each domain

# %%
from analysis._paper import Part, change, one, recorded

# %% tags=["parameters"]
out = "paper/generated/experiment3"

# %%
part = Part(out)
part.table("experiment3", "Experiment 3.")


# %%
def sentences(study, rows):
    if not (plain := one(rows, setting="two-heads")):
        return
    accuracy = plain["web_accuracy"]
    yield f"The toy head names {accuracy.value:.1f}% of web test images."
    first = recorded("experiment1").get(study)
    if first and (toy := one(first.rows, setting="toy")):
        yield f"Against a network that saw toys alone, that is {change(accuracy - toy['web_accuracy'])}."
    if aligned := one(rows, setting="two-heads-aligned"):
        yield f"With global alignment, that accuracy is {change(aligned['web_accuracy'] - accuracy)}."


part.findings("experiment3", sentences)
