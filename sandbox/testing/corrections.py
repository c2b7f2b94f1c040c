"""The corrections to Bendbox's own drawing, which may explain why an older baseline no longer matches."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sandbox.level.files.paths import LEVELS
from sandbox.level.loading import Level
from sandbox.render.geometry.extrude import MAX_CHUNK_VERTICES
from sandbox.render.scene.deferred_ground import DEFERRED_OBJECTS
from sandbox.render.view import COIN_COUNT_KEY, DRAWING_REVISION_KEY, PaneLayout


class Correction(NamedTuple):
    """One change to the drawing, and the pictures that it can affect."""

    revision: int  # the first that has it
    pane: PaneLayout  # "split" for both
    subject: str
    affects: Callable[[Level], object]

    def is_visible(self, level: Level, panes: PaneLayout) -> bool:
        if self.pane == "scene" and level.params.look.plain:  # which no correction changes
            return False
        return (self.pane == panes or "split" in (self.pane, panes)) and bool(self.affects(level))


_RETUNED_LEVELS = ("meadow", "playground", "ruins", "garden", "court", "city")


def _is_retuned(level: Level) -> bool:
    path = level.document.file.path
    return path.stem in _RETUNED_LEVELS and path.parent.resolve() == LEVELS.resolve()


def _has_enemies(level: Level) -> bool:
    return any(kind.kind == "enemy" for kind in level.layout.type_counts)


def _has_hard_shadows(level: Level) -> bool:
    return level.params.look.shadows and not level.params.render.antialias


def _is_unrolling(level: Level) -> bool:
    is_flatter = level.params.bend.amount < 1 or level.bend.is_identity
    return is_flatter and level.params.look.backdrop and not level.layout.on_floor


def _has_intricate_ground(level: Level) -> bool:
    objects = level.layout.objects
    is_jagged = (obj.is_ground and len(obj.corners()) > MAX_CHUNK_VERTICES for obj in objects)
    return len(objects) > DEFERRED_OBJECTS or any(is_jagged)


def _has_text_beyond_latin(level: Level) -> bool:
    return bool(re.search(r"[\u1100-\uffff]|\\u[1-9a-fA-F]", level.document.file.text))


CORRECTIONS = (
    Correction(2, "split", "the camera or the scenery of this bundled level", _is_retuned),
    Correction(2, "diagram", "the diagram's layout, round its title or in a narrow pane", lambda _: True),
    Correction(2, "scene", "the way that enemies face", _has_enemies),
    Correction(2, "scene", "the rims of art layers", lambda level: level.layout.art),
    Correction(2, "scene", "the edges of shadows without anti-aliasing", _has_hard_shadows),
    Correction(2, "scene", "the width of clouds in a flat or partly unrolled view", _is_unrolling),
    Correction(2, "scene", "doors and roofs", lambda level: level.layout.terrain and level.layout.terrain.city),
    Correction(2, "scene", "the grass of a very large or jagged level", _has_intricate_ground),
    Correction(2, "scene", "Chinese, Japanese and Korean text", _has_text_beyond_latin),
)


def explain_older_baseline(png_text: Mapping[Any, Any], level: Level, panes: PaneLayout) -> str:
    """Return what has been corrected in this picture since a baseline was drawn, or an empty string.

    `level` is as it was drawn. A PNG whose text chunks were stripped has no known age.
    """
    revision = str(png_text.get(DRAWING_REVISION_KEY, 1 if COIN_COUNT_KEY in png_text else ""))
    subjects = [
        each.subject
        for each in CORRECTIONS
        if revision.isdecimal() and int(revision) < each.revision and each.is_visible(level, panes)
    ]
    if not subjects:
        return ""
    return (
        "This baseline was drawn by an older Bendbox. These have been corrected since, which may be the cause: "
        f"{'; '.join(subjects)}."
    )
