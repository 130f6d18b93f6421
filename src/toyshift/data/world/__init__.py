"""A seeded 3-D rendering of Toybox's twelve classes, as toys and as web photos."""

from toyshift.data.world.source import World

__all__ = ["World"]
