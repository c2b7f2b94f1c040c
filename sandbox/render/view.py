"""The renderer's input: what to draw, and how the output is split into panes."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from sandbox.level.loading import Level
from sandbox.render.cameras.vr_pose import Pose, VrPose, axes_from_angles
from sandbox.render.crowd.data import Crowd
from sandbox.state import Snapshot, Trail
from sandbox.util.types import FloatArray, Triple

if TYPE_CHECKING:
    from sandbox.render.scene.reach_mask import ReachMask

PaneLayout = Literal["split", "scene", "diagram"]

PANE_LAYOUTS: tuple[PaneLayout, ...] = ("split", "scene", "diagram")
# The key in an image's `info` and in its PNG. A pixel comparison cannot tell one small digit from edge noise.
COIN_COUNT_KEY = "Coin count"
# Also stored in a PNG. Raise it with each release that corrects the drawing, and list why in testing/corrections.py.
DRAWING_REVISION_KEY, DRAWING_REVISION = "Bendbox drawing revision", 2
COMPARED_COLORS = "#e2402a", "#2670e8"  # of the trails of tunings A and B, whichever is played
DIAGRAM_FRACTION = 0.36  # of the width

_REFERENCE_SIZE = (900, 620)  # points; text shrinks in a smaller output, and grows in a much larger one
_UPRIGHT_REFERENCE_WIDTH = 420  # points


class LineSet(NamedTuple):
    """Line segments on the play plane, which follow the bend and are drawn over the scene."""

    edges: FloatArray  # (n, 2, 2): flat starts and ends, in metres
    color: str
    width: float = 1.5  # points
    offset: float = 0.0  # m from the play plane
    single_lap: bool = False  # on a loop, draw only in the lap round the anchor
    opacity: float = 1.0  # an opaque line has a dark halo in the editor, so that it shows on any background
    label: str = ""  # written above the middle of the first edge


@dataclass(frozen=True)
class View:
    """A request to draw one snapshot of a level, with the output size and any overlays."""

    level: Level
    snapshot: Snapshot
    size: tuple[int, int]  # pixels
    panes: PaneLayout = "split"
    lines: tuple[LineSet, ...] = ()
    marker: Triple | None = None  # a flat point, marked in both panes
    flying: bool = False  # the camera is detached from the player, so the anchor follows its focus
    live: bool = False  # more frames follow, so terrain is prefetched, and may lag a few frames after an edit
    screen_density: float = 1.0  # the display's pixels per point
    editing: bool = False  # the level is at rest, and may change in every frame
    vr_pose: VrPose | None = None  # in VR, real or emulated
    trails: tuple[Trail, ...] = ()
    crowd: Crowd | None = None  # recorded runs
    reach_mask: ReachMask | None = None  # reachable ground, to be tinted
    diagram_fraction: float = DIAGRAM_FRACTION  # of the width, in the split view
    framing_aspect: float = 0.0  # a scene pane that is narrower than this still shows as much from side to side
    base_level: Level | None = None  # the renderer sets this to `level` as given, before zones and overrides apply

    @property
    def density(self) -> float:
        """Pixels per point in this view."""
        (width, height), (full_width, full_height) = self.size, _REFERENCE_SIZE
        if self.live and width < height and self.panes != "split":  # an upright window's one pane has all its width
            full_width = _UPRIGHT_REFERENCE_WIDTH
        fit = min(width / full_width, height / full_height) / self.screen_density
        return self.screen_density * (max(fit, 0.5) if fit < 1 else max(1.0, round(fit * 4 / 1.2) / 4))

    @property
    def scene_width(self) -> int:
        """The width of the scene pane in pixels. It is on the left, and the diagram has the rest."""
        width = self.size[0]
        return {"scene": width, "diagram": 0, "split": width - round(width * self.diagram_fraction)}[self.panes]


def with_emulated_vr_pose(view: View) -> View:
    """Add a fixed head pose to a view that needs one and has no tracking: a panorama, or `vr.emulate`."""
    params = view.level.params
    if params.camera.mode == "side" or (view.vr_pose and (view.vr_pose.eyes or params.stereo.mode != "panorama")):
        return view
    if params.stereo.mode == "panorama":  # a panorama stays level, whatever an emulated head does
        head = Pose(np.zeros(3), axes_from_angles(math.radians(params.camera.yaw)))
        return replace(view, vr_pose=VrPose(head, yaw=0.0))
    head = Pose(np.zeros(3), axes_from_angles(math.radians(params.camera.yaw), math.radians(params.camera.tilt)))
    return replace(view, vr_pose=VrPose(head)) if params.vr.emulate else view
