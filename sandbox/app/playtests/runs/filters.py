"""The user's choice of which runs to show, and which of their parts."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from sandbox.analysis.playtests.summary import LevelSummary
from sandbox.app.playtests.runs.events import EVENT_COLORS, OUTCOME_COLORS, EventKind
from sandbox.level.playtests.collection import LevelRuns, PlaytestCollection, SkippedFile
from sandbox.level.playtests.run import Outcome, Playtest

Layer = Literal["ghosts", "paths"] | EventKind


@dataclass
class RunFilter:
    """What the Playtests page's toggles have chosen."""

    layers: set[Layer] = field(default_factory=lambda: {"ghosts", "paths", *EVENT_COLORS})
    outcomes: set[Outcome] = field(default_factory=lambda: set(OUTCOME_COLORS))
    older: bool = False  # runs from other versions of a level count too

    def counted(self, level: LevelRuns) -> list[Playtest]:
        """Return a level's runs of every outcome."""
        return [run for run in level.runs if self.older or not level.is_older(run)]

    def shown(self, level: LevelRuns) -> list[Playtest]:
        return [run for run in self.counted(level) if run.outcome in self.outcomes]

    def give_ups(self, level: LevelRuns) -> frozenset[Playtest]:
        """Return the runs in which a player gave up, as the report counts them."""
        return frozenset(LevelSummary(replace(level, runs=tuple(self.counted(level)))).give_ups)

    def left_out(self, collection: PlaytestCollection) -> list[SkippedFile]:
        older = [
            SkippedFile(run.source, "older", f"it was played in another version of {level.name}")
            for level in collection.levels
            for run in level.runs
            if level.is_older(run) and not self.older
        ]
        return [*collection.skipped, *older]
