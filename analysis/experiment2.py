# %% [markdown]
# # Experiment 2: scrambled web labels

# %%
from analysis._paper import Part, change, one, recorded
from toyshift.report.table import number

# %% tags=["parameters"]
out = "paper/generated/experiment2"

# %%
part = Part(out)
part.table("experiment2", "Experiment 2.")


# %%
def sentences(study, rows):
    if aligned := one(rows, setting="scrambled-class-aligned"):
        true, assigned = (number(aligned[f"{kind}overlap_all_points_per_point"]) for kind in ("", "assigned_"))
        yield (
            f"Class alignment under scrambled labels gives an overlap per point of {true} between true pairs "
            f"and {assigned} between the pairs that the loss aligns."
        )
    if scrambled := one(rows, setting="scrambled"):
        assigned = number(scrambled["assigned_overlap_all_points_per_point"])
        yield f"Without a signal, the assigned pairs overlap by {assigned}."
        yield f"The network gives {scrambled['web_accuracy'].value:.1f}% of unseen web images their scrambled label."
        first = recorded("experiment1").get(study)
        if first and (joint := one(first.rows, setting="joint")):
            yield f"Against consistent labels, that is {change(scrambled['web_accuracy'] - joint['web_accuracy'])}."


part.findings("experiment2", sentences)
