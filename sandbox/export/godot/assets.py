"""The project's meshes, materials, shaders and textures, each of which is a file named after its content."""

from __future__ import annotations

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.export.godot.axes import Pose
from sandbox.export.godot.files.binary_resources import Surface, array_mesh, lossless_texture
from sandbox.export.godot.files.text_resources import Embedded, External, resource_text
from sandbox.export.godot.files.values import numbers, vector
from sandbox.level.assets.images import Bitmap
from sandbox.render.export.flat_meshes import RGB, FlatPart
from sandbox.render.export.textures import HEADROOM, SwatchRenderer, exportable_material, with_one_frame
from sandbox.render.geometry.faces import GLOW, NORMAL, PATTERN, POSITION, UV
from sandbox.render.geometry.materials import ART, SPRITE, TILE, Material

_DEFORMED, _RIGID, _UNBENT = "deformed", "rigid", "unbent"  # the modes of bend_vertex.gdshaderinc

_MAX_PRIORITY = 127


class _Shader(NamedTuple):
    name: str
    features: tuple[str, ...]  # of surface.gdshaderinc
    crisp: bool = False  # its image is pixel art that does not repeat
    render_modes: tuple[str, ...] = ()


_SOLID = _Shader("solid", ("CUTOUT",))
_TRANSLUCENT = _Shader("translucent", ("BLENDED",))
_PLAIN = _Shader("plain", ("UNLIT",))
_BY_MATERIAL = {
    TILE: _Shader("tile", ("CUTOUT",), crisp=True),
    SPRITE: _Shader("sprite", ("CUTOUT", "UNLIT"), crisp=True),
    ART: _Shader("art", ("BLENDED", "UNLIT"), crisp=True),
}
# The blend modes of art that Godot has. Fog would be added or multiplied too.
BLEND_SHADERS = {
    "add": _Shader("art_add", ("BLENDED", "UNLIT"), True, ("blend_add", "fog_disabled")),
    "multiply": _Shader("art_multiply", ("MULTIPLIED", "UNLIT"), True, ("blend_mul", "fog_disabled")),
}


class _MaterialKey(NamedTuple):
    material: Material
    deformation: str
    priority: int
    world_mapped: bool


class Assets:
    """Collects the files. A name that follows the content keeps an older scene, which the user has changed, whole."""

    def __init__(self, render_swatch: SwatchRenderer, *, plain: bool, mirrored: bool) -> None:
        self.files: dict[str, str] = {}
        self._render_swatch, self._plain, self._mirrored = render_swatch, plain, mirrored
        self._art_depths: list[float] = []
        self._by_digest: dict[str, External] = {}
        self._materials: dict[_MaterialKey, External] = {}
        self._textures: dict[tuple[Any, ...], External] = {}

    def order_art(self, parts: Sequence[FlatPart]) -> None:
        """Learn the depths of the art's planes, which Godot would otherwise sort by the distance to each mesh."""
        self._art_depths = sorted({_depth(part) for part in parts if part.material.name == ART}, reverse=True)

    def mesh(
        self, name: str, parts: Sequence[FlatPart], pose: Pose, *, unbent: bool = False, world_mapped: bool = False
    ) -> External:
        """Make a mesh with a surface for each material. With `world_mapped`, patterns stay put as the mesh moves."""
        groups = defaultdict[_MaterialKey, list[FlatPart]](list)
        for part in parts:
            material = part.material if part.clip else with_one_frame(part.material, part.frame)
            deformation = _UNBENT if unbent else _DEFORMED if part.foot is None else _RIGID
            key = material._replace(foot_y=None), deformation, self._priority(part), world_mapped
            groups[_MaterialKey(*key)].append(part)
        surfaces = [self._surface(key, same, pose) for key, same in groups.items()]
        return self._file("meshes", name, array_mesh(surfaces))

    def _priority(self, part: FlatPart) -> int:
        if part.material.name != ART or _depth(part) not in self._art_depths:
            return 0
        behind = sum(each > 0 for each in self._art_depths)
        return int(np.clip(self._art_depths.index(_depth(part)) - behind, -_MAX_PRIORITY, _MAX_PRIORITY))

    def _surface(self, key: _MaterialKey, parts: list[FlatPart], pose: Pose) -> Surface:
        rows, counts = np.concatenate([part.vertices for part in parts]), [len(part.vertices) for part in parts]
        starts = np.cumsum(counts) - counts
        material = key.material if key.material.has_frames else exportable_material(key.material)
        uv = rows[:, UV] / (1 if material.has_frames else np.array(material.uv_period)) * (1, -1) + (0, 1)
        fades = material.procedural or key.material.atlas is not None or not material.patterned
        feet = [part.foot for part in parts if part.foot is not None]
        return Surface(
            self._materials.get(key) or self._materials.setdefault(key, self._material(key, material)),
            pose.local_points(rows[:, POSITION]),
            pose.local_directions(rows[:, NORMAL]),
            np.hstack([rows[:, RGB], np.concatenate([part.opacity for part in parts])]),
            np.column_stack([uv * material.patterned, rows[:, PATTERN] * (fades and not self._plain), rows[:, GLOW]]),
            np.repeat(pose.local_points(feet), counts, axis=0) if key.deformation == _RIGID else None,
            np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)]),
        )

    def _material(self, key: _MaterialKey, material: Material) -> External:
        shader = _BY_MATERIAL.get(material.name, _TRANSLUCENT if material.translucent else _SOLID)
        shader = BLEND_SHADERS.get(key.material.blend, shader)
        values: dict[str, Any] = {}
        if material.patterned:
            values |= {"patterned": True, "image": self._texture(material)}
            values |= {"brightness": HEADROOM} if material.procedural else {}
        if material.has_frames and material.atlas:
            values["frames"] = numbers("Vector2i", _sheet_grid(material.atlas.rows))
        if key.world_mapped and key.material.uv_scale:
            values["world_uv_scale"] = vector(np.divide(key.material.uv_scale[::2], material.uv_period))
        pixelated = material.bitmap is not None and material.bitmap.pixelated
        shader_file = self._shader(_PLAIN if self._plain else shader, pixelated, key.deformation)
        properties = {"render_priority": key.priority, "shader": shader_file}
        properties |= {f"shader_parameter/{name}": value for name, value in values.items()}
        return self._file("materials", material.name or shader.name, Embedded("ShaderMaterial", properties))

    def _shader(self, shader: _Shader, pixelated: bool, deformation: str) -> External:
        nearest, mirrored = shader.crisp or pixelated, self._mirrored and deformation != _UNBENT
        cull = "disabled" if shader in (_BY_MATERIAL[ART], *BLEND_SHADERS.values()) else "front" if mirrored else "back"
        name = shader.name + "_pixelated" * (nearest and not shader.crisp) + "_mirrored" * mirrored
        name += f"_{deformation}" * (deformation != _DEFORMED)
        sampling = "filter_nearest_mipmap" if nearest else "filter_linear_mipmap_anisotropic"
        modes = [f"cull_{cull}", "diffuse_lambert", *["unshaded"] * ("UNLIT" in shader.features), *shader.render_modes]
        self.files[path := f"shaders/{name}.gdshader"] = "\n".join(
            [
                "shader_type spatial;",
                f"render_mode {', '.join(modes)};",
                '#include "res://addons/bendbox/bend_vertex.gdshaderinc"\n',
                f"uniform sampler2D image : hint_default_white, {sampling}{', repeat_disable' * shader.crisp};\n",
                f"#define SURFACE_DEFORMATION BENDBOX_{deformation.upper()}",
                *(f"#define SURFACE_{each}" for each in shader.features),
                '#include "surface.gdshaderinc"\n',
            ]
        )
        return External("Shader", path)

    def _texture(self, material: Material) -> External:
        key = material.bitmap or material.name, material.atlas, material.procedural and material.uv_period
        if key not in self._textures:
            bitmap = material.bitmap or self._render_swatch(material.name, material.uv_period)
            pixels = _sprite_sheet(bitmap, material.atlas.rows) if material.atlas else bitmap.pixels
            self._textures[key] = self._file("textures", material.name or "image", lossless_texture(pixels))
        return self._textures[key]

    def _file(self, folder: str, name: str, resource: Embedded) -> External:
        text = resource_text(resource)
        if (digest := hashlib.sha256(text.encode()).hexdigest()[:10]) not in self._by_digest:
            stem = "_".join(re.findall("[a-z0-9]+", name.lower()))[:32] or "mesh"
            self.files[path := f"level/{folder}/{stem}-{digest}.tres"] = text
            self._by_digest[digest] = External(resource.type, path)
        return self._by_digest[digest]


def _depth(part: FlatPart) -> float:
    return round(float(part.vertices[0, POSITION][2]), 4)


def _sheet_grid(frame_count: int) -> tuple[int, int]:
    """Return the columns and rows of a sprite sheet. One column could be higher than a GPU allows."""
    columns = math.ceil(math.sqrt(frame_count))
    return columns, math.ceil(frame_count / columns)


def _sprite_sheet(column: Bitmap, frame_count: int) -> NDArray[np.uint8]:
    (columns, rows), frames = _sheet_grid(frame_count), np.split(column.pixels, frame_count)
    frames += [np.zeros_like(frames[0])] * (columns * rows - frame_count)
    return np.vstack([np.hstack(frames[row * columns : (row + 1) * columns]) for row in range(rows)])
