"""Seeded ways to corrupt a file."""

import json
import re
from pathlib import Path

from sandbox.level.files.text_file import TextFile
from sandbox.level.parsing.json_document import JsonDocument

ODD = [
    0,
    -1,
    1,
    0.5,
    1e-9,
    99999,
    -1e7,
    2**31,
    1e30,
    None,
    True,
    "",
    "x",
    "coin",
    "moving",
    "solid",
    "..",
    "\0",
    "\ud800",
    [],
    [0],
    [{}],
    {},
    {"x": 1},
]
WORDS = [
    b"",
    b"0",
    b"-1",
    b"1e999",
    b"nan",
    b"9" * 400,
    b'"',
    b"[" * 99,
    b"]",
    b"/*",
    b"//",
    b",",
    b";",
    b"\0",
    b"\xff",
    b"\n",
    b"@",
    b"1e-320",
    b"\xe2\x80\xa8",
]


def slots_in(value):
    """Yield the container and the key of each value in a JSON tree."""
    for key, inner in (
        value.items() if isinstance(value, dict) else enumerate(value[:9]) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from slots_in(inner)


def damaged_values(text, rng):
    if text.startswith("<"):
        found = rng.choice(list(re.finditer(r'(?<==")[^"]*|(?<=<)\w+(?=[^<>]*/>)', text)))
        return (
            text[: found.start()]
            + rng.choice([*map(ascii, ODD[:9]), "", "x", "data", "image", "properties", "tile"])
            + text[found.end() :]
        )
    data = JsonDocument(TextFile(Path(), text)).data
    for parent, key in rng.sample(list(slots_in(data)), rng.choice([1, 1, 2])):
        parent[key] = json.loads(json.dumps(rng.choice(ODD[: rng.choice([9, 9, 99])])))
    return json.dumps(data)


def damaged_bytes(content, rng):
    for _ in range(rng.choice([1, 1, 3])):
        tokens = list(re.finditer(rb"[\w.]+|\W", content[:200_000]))
        if not tokens:
            break
        start, end = rng.choice(tokens).span()
        ways = [rng.choice(WORDS), rng.choice(tokens)[0], content[start:end] * 2, content[start : start + 80]]
        content = content[:start] if rng.random() < 0.05 else content[:start] + rng.choice(ways) + content[end:]
    return content
