# %% [markdown]
# # The verdict on every claim, and the words that report it

# %%
from analysis._paper import Part, escaped, listed, reported
from toyshift.report import claim_figures
from toyshift.report.claim_tables import RULES, judge
from toyshift.report.claims import CLAIMS
from toyshift.report.table import Column, Table, shown
from toyshift.report.verdicts import CONTRADICTED, INCONCLUSIVE, NOT_TESTED, SUPPORTED

# %% tags=["parameters"]
out = "paper/generated/claims"

# %%
part = Part(out)
studies = reported()
findings = {claim.number: [judge(claim, study) for study in studies] for claim in CLAIMS}
MARKS = {
    SUPPORTED: "● supported",
    CONTRADICTED: "× contradicted",
    INCONCLUSIVE: "○ inconclusive",
    NOT_TESTED: "not tested",
}

rows = [
    {"number": str(claim.number), "claim": claim.statement}
    | {finding.study.name: MARKS[finding.verdict] for finding in findings[claim.number]}
    for claim in CLAIMS
]
columns = [Column("number", ""), Column("claim", "Claim")]
columns += [Column(s.name, s.name, "Stand-in data" if s.stand_in else "The papers' data") for s in studies]
sources = " ".join(study.summary for study in studies)
part.panels("claims", [("", Table(rows, columns, "", "")), (sources, None)], f"**The verdicts.** {escaped(RULES)}")

# %%
columns = [Column("number", "Claim"), Column("comparison", "Comparison"), Column("estimate", "Estimate", "", "+.2f")]
columns += [Column(key, key.capitalize()) for key in ("unit", "rule", "verdict")]
panels = [
    (study.summary, Table(rows, columns, "", "") if rows else None)
    for place, study in enumerate(studies)
    for rows in [[row for each in findings.values() for row in each[place].evidence]]
]
part.panels("evidence", panels, f"**Every comparison.** {escaped(RULES)}")

for name, paper, numbers in (("alignment", "the main paper", range(1, 9)), ("toddlernet", "ToddlerNet", range(9, 14))):
    tested = [finding for number in numbers for finding in findings[number] if finding.comparisons]
    caption = (
        f"**The evidence on {paper}'s claims**, with 95% intervals. A claim needs each interval inside its shaded "
        "band, and reaching the thin line where there is one."
    )
    part.images(f"evidence-{name}", {f"{name}.svg": claim_figures.evidence(tested)} if tested else {}, caption)

audited = [f.study for f in findings[8] if f.comparisons and f.study.params["measure"]["audited"]]
part.images(
    "audit",
    {"audit.svg": claim_figures.audit(audited)} if audited else {},
    "**Overlap put to the test.** Left: two halves of the web domain moved apart, as the median and the central 80% "
    "of the runs. Elsewhere a point is one run, and the grey line is agreement. Overlap is on an asinh scale.",
)

# %% [markdown]
# ## A paragraph for each claim


# %%
def grounds(finding):
    """All comparisons if they are few, else those that decide the verdict, else their range."""
    rows = finding.evidence
    if len(rows) > 2:
        rows = [row for row in rows if row["verdict"] == finding.verdict]
    form = "+.1f" if finding.evidence[0]["unit"] == "points" else "+.2f"
    said = [f"{row['comparison']}: {shown(row['estimate'], form)}" for row in sorted(rows, key=weight)]
    if len(rows) > 3:
        return f"So are {len(rows)} of {len(finding.evidence)} comparisons, from {said[0]} to {said[-1]}."
    text = "; ".join(said)
    return f"{text[:1].upper()}{text[1:]}." if text else ""


def weight(row):
    return row["estimate"].value


for claim in CLAIMS:
    tested = [finding for finding in findings[claim.number] if finding.comparisons]
    rules = dict.fromkeys(f"{row['rule']} ({row['unit']})" for finding in tested for row in finding.evidence)
    lines = [
        f"**Claim {claim.number}. {claim.statement}.** *Published:* {claim.published()} *Test:* {claim.test}"
        + f" *Rule:* {listed(rules)}." * bool(rules),
        "",
    ]
    for finding in tested:
        where = f"On *{finding.study.name}*" + " (a stand-in, not Toybox)" * finding.study.stand_in
        needs = f" To settle it would take {finding.remedy}." * bool(finding.remedy)
        lines.append(f"- {where}: **{finding.verdict}**. {grounds(finding)}{needs}")
    body = "\n".join(lines if tested else [*lines, "No study has tested it."])
    part.write(f"claim-{claim.number}.md", f"::: {{.claim}}\n{body}\n:::")

# %% [markdown]
# ## The summary
#
# The verdicts sort the claims under four openings.

# %%
WORDS = {
    1: "alignment signals leave accuracy unchanged",
    2: "joint training beats toys alone in both domains",
    3: "the signals move overlap as intended",
    4: "web clusters are the denser",
    5: "scrambled labels generalise about as well as true ones",
    6: "an inconsistent alignment signal is ignored",
    7: "correspondence emerges unprompted and grows with alignment",
    8: "the cluster metrics pass every test of validity",
    9: "SupCon beats cross-entropy at equal compute",
    10: "unseen toys are easier than the web",
    11: "views matter more than objects",
    12: "SupCon's features are both tighter and better for transfer",
    13: "toy features group by viewpoint",
}


def seeds(count):
    return f"{count} seed{'s' * (count > 1)}"


def studies_with(number, verdict):
    return [f"*{finding.study.name}*" for finding in findings[number] if finding.verdict == verdict]


groups = {"held": [], "failed": [], "split": [], "open": []}
for number, words in WORDS.items():
    yes, no, unsure = (studies_with(number, verdict) for verdict in (SUPPORTED, CONTRADICTED, INCONCLUSIVE))
    if yes and no:
        groups["split"].append((words, number, f"supported on {listed(yes)}, contradicted on {listed(no)}"))
    elif yes or no:
        where = f"on {listed(yes or no)}" + f"; inconclusive on {listed(unsure)}" * bool(unsure)
        groups["held" if yes else "failed"].append((words, number, where))
    elif unsure:
        groups["open"].append((words, number, f"inconclusive on {listed(unsure)}"))

OPENINGS = {
    "held": ("What held.", "We find support, and no contradiction, for the claims that"),
    "failed": ("What did not.", "Our tests contradict, and nowhere support, the claims that"),
    "split": ("What depends on the data.", "The studies disagree on whether"),
    "open": ("What stays open.", "No study settles whether"),
}
short, long = [], []
for key, entries in groups.items():
    if entries:
        title, opening = OPENINGS[key]
        joint = f"; {opening.split()[-1]} "
        short.append(f"{opening} {joint.join(words for words, _, _ in entries)}.")
        items = (f"- {words} (claim {number}: {where})" for words, number, where in entries)
        long += [f"**{title}** {opening}:", "\n".join(items)]
part.write("summary.md", "\n\n".join(long) or "No study has tested a claim.")
scope = [f"*{s.name}* ({escaped(s.params['title'])}, {seeds(len(s.params['seeds']))})" for s in studies if s.begun]
part.values({"claims-summary": " ".join(short) or "No study has tested a claim.", "claims-scope": listed(scope)})
