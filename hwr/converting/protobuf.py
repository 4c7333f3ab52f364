"""Reading a protocol buffer without its schema. Core ML's own library does not run on Windows."""

from collections.abc import Iterator

_VARINT, _BYTES, _SIZES = 0, 2, {1: 8, 5: 4}


class Message:
    """Raises ValueError or IndexError if `content` is none."""

    def __init__(self, content: bytes) -> None:
        self.fields = list(_fields(content))
        """Each one's number, its value, and all its bytes."""

    def values(self, number: int) -> list[bytes]:
        return [value for own, value, _ in self.fields if own == number]

    def value(self, number: int) -> bytes:
        return b"".join(self.values(number))

    def child(self, number: int) -> "Message":
        return Message(self.value(number))

    def children(self, number: int) -> list["Message"]:
        return list(map(Message, self.values(number)))

    def text(self, number: int) -> str:
        return self.value(number).decode()

    def integer(self, number: int) -> int:
        return _varint(self.value(number) or b"\0", 0)[0]

    def mapping(self, number: int) -> dict[str, str]:
        return {entry.text(1): entry.text(2) for entry in self.children(number)}

    def without(self, *numbers: int) -> bytes:
        return b"".join(whole for own, _, whole in self.fields if own not in numbers)


def _fields(content: bytes) -> Iterator[tuple[int, bytes, memoryview]]:
    stop = 0
    while (first := stop) < len(content):
        key, start = _varint(content, first)
        if key & 7 == _VARINT:
            stop = _varint(content, start)[1]
        elif key & 7 == _BYTES:
            size, start = _varint(content, start)
            stop = start + size
        else:
            stop = start + _SIZES.get(key & 7, len(content))
        if stop > len(content) or key < 8:
            raise ValueError("it is cut short, or of another format")
        yield key >> 3, content[start:stop], memoryview(content)[first:stop]


def _varint(content: bytes, start: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(content[start : start + 10]):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, start + place + 1
    raise ValueError("it is cut short, or of another format")
