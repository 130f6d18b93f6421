"""From a row of `packs` in params.yaml to its source."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from toyshift.data.cifar import Cifar10
from toyshift.data.folders import Folders
from toyshift.data.in12 import In12
from toyshift.data.lab import LabFiles
from toyshift.data.photos import Photos
from toyshift.data.source import Source
from toyshift.data.toybox import Toybox
from toyshift.data.world import World
from toyshift.errors import UserError

AnySource = Annotated[World | Folders | Photos | Toybox | In12 | LabFiles | Cifar10, Field(discriminator="source")]


def parse_source(row: dict[str, Any]) -> Source:
    try:
        return TypeAdapter(AnySource).validate_python(row)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc'][1:])) or 'source'}: {fault['msg']}" for fault in error.errors()]
        raise UserError("\n  ".join([f"This is not a valid data source: {row}", *faults])) from error
