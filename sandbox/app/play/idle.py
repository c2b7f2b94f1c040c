"""Lowers the frame rate of a paused window, to leave the processor to the route search and to save a battery."""

from __future__ import annotations

from sandbox.render.view import View

_IDLE_DELAY = 1.0  # s with no input and no change to the view
_IDLE_INTERVAL = 0.125  # s between the frames that are drawn from then on


class IdleThrottle:
    """Decides which frames to draw. The others still read input and files, so that neither waits. Times are in s."""

    def __init__(self) -> None:
        self._active_at = self._drawn_at = 0.0
        self._view: View | None = None

    def should_draw(self, now: float, *, is_active: bool) -> bool:
        """`is_active` is whether the game is running, or there has been an event or a reload."""
        if is_active:
            self._active_at = now
        return now - self._active_at < _IDLE_DELAY or now - self._drawn_at >= _IDLE_INTERVAL

    def note_drawn(self, now: float, view: View) -> None:
        """A held key or an animation sends no events, but does change the view."""
        if self._view is None or not _looks_same(self._view, view):
            self._active_at = now
        self._drawn_at, self._view = now, view


def _looks_same(old: View, new: View) -> bool:
    return (
        old.level.layout is new.level.layout
        and old.level.params.values == new.level.params.values
        and (old.snapshot.tick, old.snapshot.focus) == (new.snapshot.tick, new.snapshot.focus)
        and list(map(id, old.trails)) == list(map(id, new.trails))
        and old.crowd is new.crowd
    )
