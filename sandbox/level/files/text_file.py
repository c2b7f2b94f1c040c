"""Text files in the encodings that editors write."""

from __future__ import annotations

import codecs
from dataclasses import dataclass
from pathlib import Path

from sandbox.level.files.atomic_write import save_bytes
from sandbox.level.files.errors import LevelError, Problem
from sandbox.level.files.limits import FILE_BYTES
from sandbox.level.files.paths import display_path, suggest_file

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class TextFile:
    """A file's text with its own line ends, and what it takes to write the same bytes again."""

    path: Path
    text: str
    encoding: str = "utf-8"
    bom: bytes = b""
    converted: bool = False  # it was made from another editor's file at `path`, whose lines are not its own

    def problem_at(self, offset: int, message: str) -> Problem:
        if self.converted:
            return Problem(display_path(self.path), message, 1)
        end = "\n" if "\n" in self.text else "\r"
        line, column = self.text.count(end, 0, offset) + 1, offset - self.text.rfind(end, 0, offset)
        return Problem(display_path(self.path), message, line, column)

    def save(self) -> None:
        assert not self.converted
        save_bytes(self.path, self.bom + self.text.encode(self.encoding))


def read_text(path: Path) -> TextFile:
    try:
        with path.open("rb") as stream:
            content = stream.read(FILE_BYTES.maximum + 1)
    except (OSError, ValueError) as error:
        message = f"cannot read the file: {getattr(error, 'strerror', None) or error}{suggest_file(path)}"
        raise LevelError(Problem(display_path(path), message, 1)) from None
    if len(content) > FILE_BYTES.maximum:
        raise LevelError(Problem(display_path(path), FILE_BYTES.message(), 1))
    mark = next((each for each in _MARKS if content.startswith(each)), b"")
    content = content[len(mark) :]
    encoding = _MARKS.get(mark) or _unmarked_encoding(content)
    try:
        return TextFile(path, content.decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        good = TextFile(path, content[: error.start].decode(encoding, "replace"))
        message = f"byte 0x{content[error.start]:02x} is not valid here; save the file as UTF-8"
        raise LevelError(good.problem_at(len(good.text), message)) from None


def _unmarked_encoding(content: bytes) -> str:
    # These files begin with an ASCII character, which UTF-16 pairs with a zero byte.
    return {0: "utf-16-be", 1: "utf-16-le"}.get(content[:2].find(0), "utf-8")
