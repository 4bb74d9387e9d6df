"""Just enough of Protocol Buffers to write an ONNX model.

Importing the `onnx` package for that would take longer than loading a whole pipeline.
"""


def message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """Each field is its number, and an integer, a string or another message."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    value %= 1 << 64
    shifts = range(0, max(1, value.bit_length()), 7)
    return bytes(value >> shift & 127 | (128 if value >> shift > 127 else 0) for shift in shifts)
