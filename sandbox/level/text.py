"""Text files in the encodings that editors write."""

from __future__ import annotations

import codecs
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from sandbox.level.paths import display_path
from sandbox.level.problems import LevelError, Problem

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class TextFile:
    """A file's text with its own line ends, and what it takes to write the same bytes again."""

    path: Path
    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def problem_at(self, offset: int, message: str) -> Problem:
        line = self.text.count("\n", 0, offset) + 1
        return Problem(display_path(self.path), message, line, offset - self.text.rfind("\n", 0, offset))

    def save(self) -> None:
        """Replace the file in one step, so that a crash or a full disk leaves the old one whole."""
        target = self.path.resolve()  # write through a link, not over it
        content = self.mark + self.text.encode(self.encoding)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            return
        if not os.access(target, os.W_OK):
            raise PermissionError(13, "the file is read-only", str(self.path))
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        draft = Path(name)
        try:
            with os.fdopen(handle, "wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(handle)
            shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def read_text(path: Path) -> TextFile:
    try:
        content = path.read_bytes()
    except OSError as error:
        message = f"cannot read the file: {error.strerror or error}"
        raise LevelError(Problem(display_path(path), message, 1)) from None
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
