"""The two sides of the shift: a few objects from many views, and many objects once each."""

from typing import Literal

Domain = Literal["toy", "web"]
DOMAINS: tuple[Domain, Domain] = ("toy", "web")
