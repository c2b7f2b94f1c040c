"""Reads glTF and OBJ files, through trimesh, into this program's axes and colours."""

from __future__ import annotations

import io
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import numpy as np

from sandbox.level.assets.images import Bitmap, bitmap_from_image, decode_bitmap, placeholder_bitmap
from sandbox.level.assets.model_checks import check_gltf, check_obj, decode_text, unknown_materials
from sandbox.level.files.limits import MODEL_TRIANGLES, TOTAL_IMAGE_PIXELS
from sandbox.util.types import FloatArray

MODEL_SUFFIXES = (".glb", ".gltf", ".obj")

FLIP_Z = np.array([1, 1, -1])  # these files have z towards the viewer, and we have it away
_DEFAULT_GREY = 0.85


@dataclass(frozen=True, eq=False)
class ModelPart:
    """Triangles that share a picture. Each array has a row for each of their corners."""

    corners: FloatArray
    normals: FloatArray
    colors: FloatArray
    uv: FloatArray
    bitmap: Bitmap | None
    node: str = ""  # the name of the node that has it


@dataclass(frozen=True, eq=False)
class Model:
    parts: tuple[ModelPart, ...]
    flaws: tuple[str, ...] = ()  # what is wrong with the files that it names, though it can still be drawn

    @cached_property
    def bounds(self) -> tuple[FloatArray, FloatArray]:
        corners = np.concatenate([part.corners for part in self.parts]).reshape(-1, 3)
        return corners.min(0), corners.max(0)

    @property
    def triangle_count(self) -> int:
        return sum(len(part.corners) for part in self.parts)

    @property
    def pixel_count(self) -> int:
        return sum(picture.pixels[..., 0].size for picture in {part.bitmap for part in self.parts if part.bitmap})

    @cached_property
    def nodes(self) -> dict[str, Model]:
        """Each node's own triangles, where the file's scene has them."""
        parts: dict[str, list[ModelPart]] = {}
        for part in self.parts:
            parts.setdefault(part.node, []).append(part)
        return {name: Model(tuple(own)) for name, own in parts.items()}


def linear_to_srgb(linear: FloatArray) -> FloatArray:
    """glTF's colours are linear; ours are sRGB, as in a paint program."""
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def srgb_to_linear(display: FloatArray) -> FloatArray:
    display = display.clip(0, 1)
    return np.where(display <= 0.04045, display / 12.92, ((display + 0.055) / 1.055) ** 2.4)


def read_model(content: bytes, suffix: str, read_beside: Callable[[str], bytes]) -> Model:
    """`read_beside` gives a file that the model names. Both raise ValueError, whose text is the cause."""
    if suffix not in MODEL_SUFFIXES:
        raise ValueError(f"its name should end in {', '.join(MODEL_SUFFIXES)}")
    files = _Resolver(read_beside, quoted=suffix != ".obj")
    content = check_obj(content) if suffix == ".obj" else check_gltf(content, binary=suffix == ".glb")
    try:
        with _silence_trimesh():
            placed = _load_meshes(content, suffix, files)
            excess = _limit_message([mesh for mesh, *_ in placed])
            parts = [] if excess else _build_parts(placed, linear=suffix != ".obj")
    except Exception as error:  # trimesh lets anything through
        cause = files.flaws[0] if files.flaws else f"it is damaged ({type(error).__name__}: {str(error)[:80]})"
        raise ValueError(cause) from None
    if excess:
        raise ValueError(excess)
    if not parts:
        raise ValueError("it has no triangles")
    if not all(np.abs(part.corners).max() < 1e12 for part in parts):
        raise ValueError("some of its corners are not finite numbers")
    if suffix == ".obj" and not files.flaws:
        files.flaws += unknown_materials(content, files.material_libraries)
    return Model(tuple(parts), tuple(dict.fromkeys(files.flaws)))


class _Resolver:
    """What trimesh calls a resolver. trimesh passes over a file that it cannot get, so that is noted here."""

    def __init__(self, read: Callable[[str], bytes], *, quoted: bool) -> None:
        self._read, self._quoted = read, quoted
        self.flaws: list[str] = []
        self.material_libraries: list[bytes] = []  # of its .mtl files

    def get(self, name: str) -> bytes:
        name = unquote(name.strip()) if self._quoted else name.strip()
        is_image = name.lower().endswith((".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tga"))
        try:
            content = self._read(name)
            if is_image:
                decode_bitmap(content)
            elif not self._quoted:
                self.material_libraries.append(content := decode_text(content).encode())
            return content
        except ValueError as error:
            self.flaws.append(f'it needs "{name}", but {error}')
            if not is_image:
                raise
        return _placeholder_file()

    __getitem__ = get


def _placeholder_file() -> bytes:
    from PIL import Image

    stream = io.BytesIO()
    Image.fromarray(placeholder_bitmap().pixels).save(stream, "PNG")
    return stream.getvalue()


@contextmanager
def _silence_trimesh() -> Iterator[None]:
    log = logging.getLogger("trimesh")
    before, log.disabled = log.disabled, True
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.disabled = before


def _load_meshes(content: bytes, suffix: str, files: _Resolver) -> list[tuple[Any, FloatArray, str]]:
    """Each mesh of the file's scene, with its place and its node there."""
    import trimesh

    scene = trimesh.load_scene(io.BytesIO(content), file_type=suffix[1:], resolver=files, process=False)
    placed = []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if isinstance(mesh := scene.geometry[name], trimesh.Trimesh) and len(mesh.faces):
            # A mesh with several materials is split into children of its node, under names that are made up.
            split = mesh.metadata.get("from_gltf_primitive")
            placed.append((mesh, matrix, str(scene.graph.transforms.parents[node] if split else node)))
    return placed


def _limit_message(meshes: list[Any]) -> str:
    """The limit that they pass, if any. Pillow has not decoded their images yet."""
    images = {id(image): image for image in map(_image_of, meshes) if image}
    totals = {
        MODEL_TRIANGLES: sum(len(mesh.faces) for mesh in meshes),
        TOTAL_IMAGE_PIXELS: sum(image.width * image.height for image in images.values()),
    }
    return next((limit.message(total) for limit, total in totals.items() if total > limit.maximum), "")


def _image_of(mesh: Any) -> Any:
    material = getattr(mesh.visual, "material", None)
    return getattr(material, "baseColorTexture", None) or getattr(material, "image", None)


def _build_parts(placed: list[tuple[Any, FloatArray, str]], *, linear: bool) -> list[ModelPart]:
    pictures: dict[int, Bitmap] = {}
    parts = []
    for mesh, matrix, node in placed:
        material = getattr(mesh.visual, "material", None)
        image, uv = _image_of(mesh), getattr(mesh.visual, "uv", None)
        if uv is None or len(uv) != len(mesh.vertices):
            image, uv = None, np.zeros((len(mesh.vertices), 2))
        if image and id(image) not in pictures:
            pictures[id(image)] = _to_bitmap(
                image, opaque=linear and getattr(material, "alphaMode", None) in (None, "OPAQUE")
            )
        corners, normals = _transform_triangles(mesh, matrix)
        colors = _vertex_colors(mesh, material, linear=linear, pictured=bool(image))
        picture = pictures[id(image)] if image else None
        parts.append(ModelPart(corners, normals, colors[mesh.faces], np.nan_to_num(uv)[mesh.faces], picture, node))
        if getattr(material, "doubleSided", False):
            parts.append(replace(parts[-1], normals=-normals))
    return parts


def _to_bitmap(image: Any, *, opaque: bool) -> Bitmap:
    pixels = bitmap_from_image(image).pixels
    return Bitmap(pixels | np.array([0, 0, 0, 255 * opaque], np.uint8))


def _transform_triangles(mesh: Any, matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The corners, and the normals: the file's own, or else those of flat faces."""
    corners = np.asarray(mesh.vertices)[mesh.faces]
    normals = np.broadcast_to(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1))[:, None], corners.shape)
    if "vertex_normals" in mesh._cache:  # asking for them would make up smooth ones
        given = np.asarray(mesh.vertex_normals)[mesh.faces]
        normals = np.where(np.linalg.norm(given, axis=-1, keepdims=True) > 1e-6, given, normals)
    normals = normals @ np.linalg.pinv(matrix[:3, :3])
    lengths = np.linalg.norm(normals, axis=-1, keepdims=True)
    normals = np.where(lengths > 1e-30, normals / np.maximum(lengths, 1e-30), (0, 1, 0))
    return (corners @ matrix[:3, :3].T + matrix[:3, 3]) * FLIP_Z, normals * FLIP_Z


def _vertex_colors(mesh: Any, material: Any, *, linear: bool, pictured: bool) -> FloatArray:
    """At each vertex: its own colour times its material's."""
    own = getattr(mesh.visual, "vertex_attributes", {}).get("color")
    own = mesh.visual.vertex_colors if mesh.visual.kind == "vertex" else own
    # An OBJ's picture takes the place of its colour, where a glTF's is multiplied by it.
    written = None if pictured or "kd" not in getattr(material, "kwargs", {}) else material.diffuse
    factors = [each for each in (own, getattr(material, "baseColorFactor", written)) if each is not None]
    colors = np.full((len(mesh.vertices), 3), 1.0 if factors or pictured else _DEFAULT_GREY)
    for factor in map(np.asarray, factors):
        colors *= np.nan_to_num(factor[..., :3] / (np.iinfo(factor.dtype).max if factor.dtype.kind == "u" else 1))
    return linear_to_srgb(colors) if linear else colors.clip(0, 1)
