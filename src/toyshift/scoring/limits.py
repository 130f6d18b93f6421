"""The largest input that `score` takes."""

from toyshift.errors import UserError

LIMITS = {
    "rows": 5_000_000,
    "feature values": 1_000_000_000,
    "bytes": 9_000_000_000,
    "classes": 1_000,
    "points after sampling": 200_000,  # exact neighbours take time in the square of this
}


def within_limit(what: str, count: int, advice: str = "Score a sample of it.") -> None:
    if count > LIMITS[what]:
        raise UserError(f"The input has {count:,} {what}, and the limit is {LIMITS[what]:,}. {advice}")


def within_shape(rows: int, columns: int) -> None:
    within_limit("rows", rows)
    within_limit("feature values", rows * columns)
