"""Reading pickles of lists and byte arrays, without running anything that they name."""

import pickle
from typing import IO, Any

from toyshift.errors import UserError


class Array:
    """Stands in for a pickled uint8 array. NumPy's own constructors could be made to read any memory."""

    data: bytes

    def __init__(self, *shape_and_type: Any) -> None:
        self.data = b""

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran_order, data = state
        self.data = _from_buffer(data, dtype, shape, "F" if fortran_order else "C").data


class _Uint8:
    def __init__(self, code: str | bytes, *flags: Any) -> None:
        if code not in ("u1", b"u1"):
            raise pickle.UnpicklingError(f"it holds an array of type {code!r}, not of bytes")

    def __setstate__(self, state: Any) -> None:
        """Byte order means nothing to single bytes."""


def _from_buffer(data: Any, dtype: _Uint8, shape: tuple[int, ...], order: str) -> Array:
    if order != "C" and sum(side > 1 for side in shape) > 1:
        raise pickle.UnpicklingError("it holds an array in column order")
    array = Array()
    array.data = data if isinstance(data, bytes) else memoryview(data).tobytes()
    return array


def _latin1(text: str, encoding: str) -> bytes:
    """How protocols up to 2 spell bytes."""
    return text.encode("latin1")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        match module.replace("._core.", ".core."), name:
            case ("numpy", "ndarray") | ("numpy.core.multiarray", "_reconstruct"):
                return Array
            case "numpy", "dtype":
                return _Uint8
            case "numpy.core.numeric", "_frombuffer":
                return _from_buffer
            case "_codecs", "encode":
                return _latin1
        raise pickle.UnpicklingError(f"it names {module}.{name}, and only lists and arrays are admitted")


def unpickle(file: IO[bytes], name: str) -> Any:
    """Plain data, with an `Array` for each array. Python 2's strings come as bytes."""
    try:
        return _Unpickler(file, encoding="bytes").load()
    except Exception as error:  # a damaged pickle can raise any kind
        raise UserError(f"{name} was refused: {error}.") from error
