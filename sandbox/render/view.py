"""What to draw, and how the picture is divided."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from sandbox.level.loading import Level
from sandbox.render.cameras.vr_pose import VrPose
from sandbox.state import Snapshot, Trail
from sandbox.util.types import FloatArray, Triple

if TYPE_CHECKING:
    from sandbox.render.scene.reach_mask import ReachMask

PaneLayout = Literal["split", "scene", "diagram"]

PANE_LAYOUTS: tuple[PaneLayout, ...] = ("split", "scene", "diagram")
# A key in a picture's `info`, and in its PNG. One small digit is too like edge noise to be compared by its pixels.
COIN_COUNT_KEY = "Coin count"

_DIAGRAM_FRACTION = 0.36  # of the width
_REFERENCE_SIZE = (900, 620)  # points; a smaller picture shrinks its lettering, and a much larger one grows it


class LineSet(NamedTuple):
    """Drawn over the scene, through the bend."""

    edges: FloatArray  # (n, 2, 2): flat starts and ends, in metres
    color: str
    width: float = 1.5  # points
    offset: float = 0.0  # m from the plane of play
    single_lap: bool = False  # of a loop's laps, only in the one about the anchor


@dataclass(frozen=True)
class View:
    level: Level
    snapshot: Snapshot
    size: tuple[int, int]  # pixels
    panes: PaneLayout = "split"
    lines: tuple[LineSet, ...] = ()
    marker: Triple | None = None  # a flat point, marked in both panes
    flying: bool = False  # the camera has left the player, so the anchor goes with its focus
    live: bool = False  # more frames follow: terrain is made ahead, and after an edit it may take a few to catch up
    screen_density: float = 1.0  # pixels to a point on the display
    editing: bool = False  # the level is at rest, and may change in every frame
    vr_pose: VrPose | None = None  # in VR, real or emulated
    trails: tuple[Trail, ...] = ()
    reach_mask: ReachMask | None = None  # the ground to tint

    @property
    def density(self) -> float:
        """Pixels to a point in this picture."""
        fit = min(self.size[0] / _REFERENCE_SIZE[0], self.size[1] / _REFERENCE_SIZE[1]) / self.screen_density
        return self.screen_density * (max(fit, 0.5) if fit < 1 else max(1.0, round(fit * 4 / 1.2) / 4))

    @property
    def scene_width(self) -> int:
        """Pixels. The scene is on the left, and the diagram has the rest."""
        width = self.size[0]
        return {"scene": width, "diagram": 0, "split": width - round(width * _DIAGRAM_FRACTION)}[self.panes]
