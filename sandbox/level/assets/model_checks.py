"""Finds what trimesh would misread in silence, or spend all memory on. Each raises ValueError with the cause."""

from __future__ import annotations

import codecs
import json
import re
import struct
from typing import Any

import numpy as np
import shapely

from sandbox.level.files.limits import MODEL_TRIANGLES

_COMPRESSION_EXTENSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_JSON_START = 20  # bytes into a .glb


def check_gltf(content: bytes, *, binary: bool) -> bytes:
    """Returns what trimesh should read."""
    if binary and (content[:4] != b"glTF" or len(content) < _JSON_START):
        raise ValueError("it is not a binary glTF file")
    if binary and (whole := struct.unpack_from("<I", content, 8)[0]) > len(content):
        raise ValueError(f"it is cut short, at {len(content):,} of {whole:,} bytes")
    try:
        header = gltf_header(content, binary=binary)
        _check_header(header)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"its JSON cannot be read ({error})") from None
    except (AttributeError, TypeError, LookupError):
        raise ValueError("its JSON is not that of a glTF file") from None
    return content if binary else json.dumps(header).encode()


def gltf_header(content: bytes, *, binary: bool) -> Any:
    return json.loads(
        content[_JSON_START : _JSON_START + struct.unpack_from("<I", content, 12)[0]] if binary else content
    )


def _check_header(header: Any) -> None:
    for packing in set(header.get("extensionsRequired", ())) & set(_COMPRESSION_EXTENSIONS):
        raise ValueError(f"it is packed with {packing}; export it again with compression off")
    for primitive in (each for mesh in header.get("meshes", ()) for each in mesh["primitives"]):
        if any("sparse" in header["accessors"][number] for number in primitive["attributes"].values()):
            raise ValueError("its vertices are stored in sparse accessors; export it again without those")
    most = max((accessor["count"] for accessor in header.get("accessors", ())), default=0)
    if most > 3 * MODEL_TRIANGLES.maximum:
        raise ValueError(MODEL_TRIANGLES.message(most / 3))


def decode_text(content: bytes) -> str:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if wide else "utf-8-sig", "replace")


def unknown_materials(checked_obj: bytes, libraries: list[bytes]) -> list[str]:
    """A model with no library is simply unpainted; but one whose library lacks a material has lost something."""
    known = {b" ".join(name.split()) for text in libraries for name in re.findall(rb"(?i)newmtl[ \t]+([^\r\n]*)", text)}
    used = dict.fromkeys(re.findall(rb"(?m)^usemtl (.*)", checked_obj) if libraries else ())
    unpainted = (b"(null)", b"None")  # what Blender writes for a face with no material
    return [f'its .mtl file has no material "{name.decode()}"' for name in used if name not in (*known, *unpainted)][:1]


def check_obj(content: bytes) -> bytes:
    """Returns it as plain lines of UTF-8, with what trimesh stumbles on taken out."""
    text = decode_text(content)
    lines, lists = [], {"v": list[list[str]](), "vt": [], "vn": []}
    for number, line in enumerate(text.replace("\\\r\n", " ").replace("\\\n", " ").splitlines(), 1):
        kind, *words = line.split() or [""]
        kind, values = kind.lower(), line.partition("#")[0].split()[1:]
        try:
            if kind in lists:
                words = _require_numbers(values, 1 if kind == "vt" else 3)
                words = [*words, "0"][:2] if kind == "vt" else words[: 6 if kind == "v" and len(words) >= 6 else 3]
                lists[kind].append(words)
            elif kind == "f":
                corners = _absolute_indices(values, [len(each) for each in lists.values()])
                lines += [" ".join(["f", *face]) for face in _triangulate_if_concave(corners, lists["v"])]
        except ValueError as error:
            raise ValueError(f"line {number} {error}") from None
        if kind in (*lists, "mtllib", "usemtl"):
            lines.append(" ".join([kind, *words]))
    return "\n".join([*lines, ""]).encode()


def _triangulate_if_concave(corners: list[str], vertices: list[list[str]]) -> list[list[str]]:
    """The face, or triangles if it has a notch, which trimesh would fill in."""
    if len(corners) == 3:
        return [corners]
    points = np.array([vertices[int(corner.partition("/")[0]) - 1][:3] for corner in corners], np.float64)
    extents = points - points[0]
    axis = np.abs(np.cross(extents[1:-1], extents[2:]).sum(0)).argmax()
    outline = shapely.Polygon(flat := np.delete(points, axis, axis=1))
    if not outline.is_valid or outline.area > 0.999999 * outline.convex_hull.area:
        return [corners]
    at = dict(zip(map(tuple, flat.tolist()), corners, strict=True))
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(outline))
    turned = shapely.orient_polygons(triangles, exterior_cw=not outline.exterior.is_ccw)
    return [[at[point] for point in triangle.exterior.coords[:3]] for triangle in turned]


def _require_numbers(words: list[str], least: int) -> list[str]:
    try:
        if len(words) >= least and all(abs(float(word.replace("_", "?"))) < 1e12 for word in words):
            return words
    except ValueError:
        pass
    raise ValueError(f"should have {least} finite numbers")


def _absolute_indices(words: list[str], counts: list[int]) -> list[str]:
    """With each index counted from the start, since one counted from the end means the end so far."""
    if len(words) < 3:
        raise ValueError("should have three corners or more")
    corners = []
    for word in words:
        indexes = word.split("/")
        if (
            len(indexes) > 3
            or not indexes[0]
            or not all(each.removeprefix("-").isdecimal() for each in indexes if each)
        ):
            raise ValueError(f"has a corner that is not numbers such as 1/2/3: {word[:20]}")
        for place, (index, count) in enumerate(zip(indexes, counts, strict=False)):
            if index and not 0 < abs(int(index)) <= count:
                raise ValueError(f"uses number {index} of a list that has {count} so far")
            indexes[place] = str(int(index) % (count + 1)) if index else ""
        corners.append("/".join(indexes))
    return corners
