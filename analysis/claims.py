# %% [markdown]
# # Which of the thirteen claims hold?
#
# We read thirteen claims in the two papers. Each became a set of comparisons, and each comparison got a rule, before
# the recorded runs but after one-seed pilots. A claim is *supported* if the 95% interval of every comparison meets its
# rule, *contradicted* if one surely misses it, and otherwise *inconclusive*. One seed never gives a verdict.

# %%
import numpy as np
from _figures import legend, panels, show
from _notebook import finished, last_round, quote, second_round, show_rows, show_table, studies

from toyshift.domains import DOMAINS
from toyshift.report import convergence
from toyshift.report.claim_tables import judge
from toyshift.report.claims import CLAIMS
from toyshift.report.statements import QUESTIONS, STATEMENTS
from toyshift.report.style import colours
from toyshift.report.table import number, shown
from toyshift.report.verdicts import CONTRADICTED, INCONCLUSIVE, NOT_TESTED, SUPPORTED, WITHHELD

begun = {name: study for name, study in studies().items() if study.begun and study.params.round == 1}
findings = {claim.number: {name: judge(claim, study) for name, study in begun.items()} for claim in CLAIMS}
with_toys = [name for name, study in begun.items() if "toy" in study.params.packs]

# %%
# | label: verdicts
show_rows(
    [
        {"Claim": f"{claim.number}. {claim.statement}"}
        | {name: findings[claim.number][name].verdict.replace(NOT_TESTED, "–") for name in with_toys}
        for claim in CLAIMS
    ]
)

# %% [markdown]
# `toyshift table claims` prints these, with `cifar10` too. This is what each test compares, and what the
# papers offer for it.

# %%
show_rows([{"Claim": claim.number, "Test": claim.test, "Published": claim.published()} for claim in CLAIMS])

# %% [markdown]
# ## Every comparison against its rule
#
# A verdict can come from a wide interval or from a bundle of comparisons, so look at the estimates before quoting it.
# `toyshift table evidence` prints these rows.

# %%
# | label: evidence
for name in begun:
    evidence = [row for each in findings.values() for row in each[name].evidence]
    show_rows(
        [
            {"Claim": row["number"], f"On {name}": row["comparison"], "Estimate": shown(row["estimate"], "+.2f")}
            | {"Rule": f"{row['rule']} ({row['unit']})", "Verdict": row["verdict"]}
            for row in evidence
        ]
    )

# %% [markdown]
# ## The second round
#
# With those records as a pilot, we split the claims into single statements, gave them the papers' own controls, and set
# our own questions apart. These tests judge only runs that were made after them, with fresh seeds. A row gives the
# effect of a statement's least favourable comparison, and then the verdict.

# %%
# | label: second
second = second_round()
retested = {c.number: {name: judge(c, study) for name, study in second.items()} for c in (*STATEMENTS, *QUESTIONS)}


def show_tested(claims):
    show_rows(
        [
            {"Statement": f"{claim.number}. {claim.statement}", "Study": name}
            | {"Effect": finding.effect, "Verdict": finding.verdict}
            for claim in claims
            for name, finding in retested[claim.number].items()
            if finding.effect
        ]
    )


show_tested(STATEMENTS)

# %% [markdown]
# Neither paper asserts the next ones. They are our own questions, under the same rules.

# %%
# | label: questions
show_tested(QUESTIONS)

# %% [markdown]
# This is what each test compares, and where it has been run.

# %%
# | label: tests
show_rows(
    [
        {"Statement": f"{claim.number}. {claim.statement}", "Test": claim.test}
        | {"Run on": ", ".join(name for name, each in retested[claim.number].items() if each.effect) or "not yet"}
        for claim in (*STATEMENTS, *QUESTIONS)
    ]
)

# %% [markdown]
# ## Had the runs stopped learning?
#
# A verdict is withheld if held-out accuracy rose by over 2 points in the last fifth of a setting's steps. These are the
# curves of the main paper's settings that the second round has recorded, as means over seeds. Each domain is scored by
# its own head, and the curves choose nothing.

# %%
# | label: curves
rerun = {name: found for name, study in second.items() if (found := finished(study, study.params.measured))}
for name, settings in rerun.items():
    figure, row = panels(2, 2.9, sharey=True)
    palette = colours(settings)
    for axes, domain in zip(row, DOMAINS, strict=True):
        for setting, runs in settings.items():
            if domain in runs.setting.domains:
                steps = np.multiply(convergence.FIFTHS, runs.setting.recipe.steps)
                axes.plot(steps, convergence.curves(runs, domain).mean(0), ".-", color=palette[setting], label=setting)
        axes.set(title=f"{name}, {domain} images", xlabel="Steps")
    row[0].set_ylabel("Held-out accuracy (%)")
    legend(figure)
    show(figure)
show_table("convergence", *second)

# %% [markdown]
# ## Is it more precise?
#
# More test toys should narrow the paired differences in toy accuracy from `joint`. Here are the half-widths of their
# 95% intervals in both rounds, for the settings that the second has recorded. The rounds also differ in their steps and
# in the kind of interval, and an accuracy near 100% varies less.


# %%
# | label: precision
def half_widths(study, settings):
    accuracies = {name: runs.accuracy("toy") for name, runs in finished(study, settings).items()}
    joint = accuracies.pop("joint", None)
    return {name: np.ptp((each - joint).interval) / 2 for name, each in accuracies.items()} if joint else {}


compared = {name: rerun[last] for name in begun | second if (last := last_round(name, rerun)) in rerun}
reach = {name: found for name, settings in compared.items() if (found := half_widths(studies()[name], settings))}
medians = {name: np.median(list(widths.values())) for name, widths in reach.items()}
show_rows(
    [
        {"Study": name, "Median": number(medians[name], ".2f")}
        | {setting: number(width, ".2f") for setting, width in widths.items()}
        for name, widths in reach.items()
    ]
)

# %% [markdown]
# ## The verdicts that the article states

# %%
STATED = {1: INCONCLUSIVE, 5: INCONCLUSIVE, 6: CONTRADICTED, 7: SUPPORTED, 10: INCONCLUSIVE, 12: CONTRADICTED}
STATED |= {4: INCONCLUSIVE, 8: INCONCLUSIVE, 11: CONTRADICTED, 13: SUPPORTED}


def stated(name):
    found = {f"{verdict}_{number}": findings[number][name].verdict == verdict for number, verdict in STATED.items()}
    for verdict in (SUPPORTED, CONTRADICTED):
        found[verdict] = str(sum(each[name].verdict == verdict for each in findings.values()))
    ranks = [row["estimate"].value for row in findings[8][name].evidence if row["comparison"].startswith("overlap")]
    return found | {"overlap_ranks_well": bool(ranks) and min(ranks) > 0.7}


def restated(name):
    tested = {number: each[name] for number, each in retested.items() if each[name].effect}
    found = {f"{finding.verdict}_{number}": True for number, finding in tested.items()}
    for verdict in (SUPPORTED, CONTRADICTED, WITHHELD):
        found[verdict] = str(sum(retested[each.number][name].verdict == verdict for each in STATEMENTS))
    for key in ("6a", "A"):
        if key in tested:
            found[f"effect_{key}"] = shown(tested[key].worst.estimate, "+.2f")
    return found


quoted = {name: stated(name) for name in with_toys} | {name: restated(name) for name in second}
for name, median in medians.items():
    quoted[name]["half_width"] = number(median)
quote("claims", quoted)
