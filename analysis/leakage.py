# %% [markdown]
# # Splits by object, clip and frame

# %%
from analysis._paper import Part, change, listed, one, recorded, reported
from toyshift.report import figures
from toyshift.report.table import shown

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
    if unseen := one(rows, split="object"):
        yield f"Unseen objects score {shown(unseen['accuracy'])}%."


part.findings("leakage", sentences)

tables = recorded("leakage")
gains = {
    study.name: one(tables[study.name].rows, split="frame").get("gain") for study in reported() if study.name in tables
}
said = [f"{shown(gain, '+.1f')} points on *{name}*" for name, gain in gains.items() if gain]
summary = f"Splitting toy frames at random, as ToddlerNet does, changes accuracy by {listed(said)}."
part.values({"leakage-summary": summary if said else " "})

# %% [markdown]
# Claim 10 gives both domains one augmentation. This is the same comparison with ToddlerNet's two.

# %%
lines = []
for name in gains:
    cells = recorded("toddlernet").get(name)
    toys = one(tables[name].rows, split="object", objective="cross-entropy")
    if toys and (web := one(cells.rows if cells else [], domain="web", objective="cross-entropy")):
        lines.append(
            f"- *{name}.* Accuracy on unseen toys, against the web, is {change(toys['accuracy'] - web['accuracy'])}."
        )
part.write("augmented.md", "\n".join(lines) or "No study has recorded this comparison.")
