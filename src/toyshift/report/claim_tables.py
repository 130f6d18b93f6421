"""The claims judged on studies' records: a verdict for each, and the comparisons behind it."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from tabulate import tabulate

from toyshift.report.claims import CLAIMS
from toyshift.report.comparisons import Claim
from toyshift.report.records import NotRecordedError, Records, UntestableError, summaries
from toyshift.report.statements import QUESTIONS, STATEMENTS
from toyshift.report.table import UNDEFINED, Column, Table, shown
from toyshift.report.verdicts import (
    CONTRADICTED,
    INCONCLUSIVE,
    NOT_TESTED,
    WITHHELD,
    Comparison,
    remedy,
    verdict,
    verdicts,
)

ROUNDS = {1: CLAIMS, 2: STATEMENTS}
RULES = (
    "A claim is supported if the 95% interval of every comparison meets its rule, and contradicted if one of its k "
    "comparisons misses it even with the wider 1 − 0.05/k interval (Bonferroni), which is not shown. "
    "Intervals cover seeds, and test objects where there are "
    "any. A verdict on stand-in data is about that data: it neither confirms nor refutes the figures on Toybox."
)
SECOND_RULES = (
    " In the second round a claim's effect is that of its least favourable comparison, and a rule marked 90% takes "
    "that interval. A verdict is withheld if a run was still learning fast, or the margin lies beyond a ceiling. "
    "The first of those catches only plain failures, so a verdict holds for its budget."
)
Row = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    claim: Claim
    study: Records
    comparisons: list[Comparison]
    obstacle: str = ""  # why there are none

    @property
    def verdict(self) -> str:
        return verdict(self.comparisons)

    @property
    def worst(self) -> Comparison | None:
        """The least favourable comparison; of a contradicted claim, among those that contradict it."""
        made = [each for each in self.comparisons if each.made]
        contradicting = [each for each, found in zip(made, verdicts(made), strict=True) if found == CONTRADICTED]
        return min(contradicting or made, key=lambda each: each.slack, default=None)

    @property
    def effect(self) -> str:
        worst = self.worst
        if not (worst and worst.estimate):
            return ""
        return f"{shown(worst.estimate, '+.1f' if worst.unit == 'points' else '+.2f')} {worst.unit}"

    @property
    def remedy(self) -> str:
        return remedy(self.comparisons) if self.verdict in (INCONCLUSIVE, WITHHELD) else ""

    @property
    def evidence(self) -> list[Row]:
        return [
            {"number": self.claim.number, "study": self.study.name, "comparison": each.name, "estimate": each.estimate}
            | {"unit": each.unit, "rule": str(each.rule), "verdict": found}
            for each, found in zip(self.comparisons, verdicts(self.comparisons), strict=True)
            if found != NOT_TESTED
        ]


def judge(claim: Claim, study: Records) -> Finding:
    if not study.begun:
        return Finding(claim, study, [], "the study has not been run")
    try:
        comparisons = list(claim.compare(study))
    except (UntestableError, NotRecordedError) as error:
        return Finding(claim, study, [], str(error))
    if verdict(comparisons) == NOT_TESTED:
        return Finding(claim, study, [], "its records lack the values to compare")
    return Finding(claim, study, comparisons)


def _cell(row: Row) -> str:
    if row["verdict"] == NOT_TESTED:
        return UNDEFINED
    return f"{row['effect']}\n{row['verdict']}" if row["round"] == 2 else row["verdict"]


def _grid(groups: list[list[Row]]) -> str:
    """A row for each claim, and a column for each study that tests any."""
    studies = [rows for rows in zip(*groups, strict=True) if any(row["verdict"] != NOT_TESTED for row in rows)]
    columns = [[rows[0]["number"] for rows in groups], [textwrap.fill(rows[0]["claim"], 46) for rows in groups]]
    columns += [[_cell(row) for row in rows] for rows in studies]
    return tabulate(zip(*columns, strict=True), ["", "Claim", *(rows[0]["study"] for rows in studies)])


def _in_full(rows: list[Row], width: int) -> str:
    """One claim, with every study's comparisons."""
    first = rows[0]
    entries = [("test", first["test"]), ("published", first["published"])]
    for row in rows:
        said = f"{row['verdict']}: {row['ours']}" if row["verdict"] == NOT_TESTED else row["verdict"].upper()
        if row["to_settle"]:
            said += f"; to settle it: {row['to_settle']}"
        entries.append((row["study"], said))
        entries += [("", f"  {part}") for part in row["ours"].split("; ") if row["verdict"] != NOT_TESTED]
    lines = [f"{first['number']}. {first['claim']}"]
    for name, text in entries:
        lead = f"   {name:<{width}}  "
        hanging = " " * (len(lead) if name else len(lead) + 4)
        lines += textwrap.wrap(text, 120, initial_indent=lead, subsequent_indent=hanging)
    return "\n".join(lines)


def _untested(rows: list[Row]) -> list[str]:
    """A sentence for each study and reason."""
    numbers: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        numbers.setdefault((row["study"], row["ours"]), []).append(row["number"])
    said = [f"Not tested on {study} ({', '.join(each)}): {reason}" for (study, reason), each in numbers.items()]
    return [textwrap.fill(sentence, 120, break_on_hyphens=False) for sentence in said]


class _Claims(Table):
    def text(self) -> str:
        """For each round, the verdicts in a grid and then claim by claim, since the prose would not fit columns."""
        width, parts = max(len(name) for name in [*self.data["study"], "published"]), []
        for number, of_round in groupby(self.rows, itemgetter("round")):
            rows, untested = list(of_round), []
            if number == 2:  # a study of this round has the settings of only some statements
                untested = [row for row in rows if row["verdict"] == NOT_TESTED]
            groups = [list(group) for _, group in groupby(rows, itemgetter("number"))]
            groups = [group for group in groups if any(row not in untested for row in group)]
            if self.data["round"].nunique() > 1:
                parts.append(f"ROUND {number}")
            if groups:
                parts.append(_grid(groups))
            parts += [_in_full([row for row in group if row not in untested], width) for group in groups]
            parts += _untested(untested)
        return "\n\n".join(parts)


def _findings(studies: Sequence[Records]) -> list[Finding]:
    """Each study by the tests of its own round."""
    return [
        judge(claim, study)
        for number, tests in ROUNDS.items()
        for claim in tests
        for study in studies
        if study.params.round == number
    ]


def _rules(studies: Sequence[Records]) -> str:
    return RULES + SECOND_RULES if any(study.params.round == 2 for study in studies) else RULES


def _verdicts(findings: Iterable[Finding], studies: Sequence[Records]) -> Table:
    rows = []
    for finding in findings:
        claim, study = finding.claim, finding.study
        ours = finding.obstacle or "; ".join(
            f"{row['comparison']}: {shown(row['estimate'], '+.2f')} {row['unit']} ({row['rule']}: {row['verdict']})"
            for row in finding.evidence
        )
        rows.append(
            {"number": claim.number, "claim": claim.statement, "test": claim.test, "published": claim.published()}
            | {"study": study.name, "verdict": finding.verdict, "ours": ours, "to_settle": finding.remedy}
            | {"source": study.summary, "round": study.params.round, "effect": finding.effect}
        )
    columns = [Column(key, key.capitalize()) for key in ("number", "claim", "study", "effect", "verdict")]
    return _Claims(rows, columns, _rules(studies), summaries(studies))


def claims(*studies: Records) -> Table:
    return _verdicts(_findings(studies), studies)


def questions(study: Records) -> Table:
    return _verdicts((judge(question, study) for question in QUESTIONS), [study])


def evidence(*studies: Records) -> Table:
    rows = [row | {"source": finding.study.summary} for finding in _findings(studies) for row in finding.evidence]
    columns = [Column("number", "Claim"), Column("study", "Study"), Column("comparison", "Comparison")]
    columns += [Column("estimate", "Estimate", "", "+.2f"), Column("unit", "Unit"), Column("rule", "Rule")]
    return Table(rows, [*columns, Column("verdict", "Verdict")], _rules(studies), summaries(studies))
