"""The schedules that are compared, and whether one run exposes a bug."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass

from ..tools import Command

Settings = Mapping[str, str]

DETECTORS = {"SEEDPOINT_PROTECT": "1", "SEEDPOINT_VERIFY": "1"}
GUIDED = {"SEEDPOINT_POLICY": "guided"}
RATE_ONE = {"SEEDPOINT_RATE": "1"} | DETECTORS
SCHEDULES: dict[str, Settings] = {
    "uniform 5%": {},
    "uniform 5%, detectors": DETECTORS,
    "guided": GUIDED,
    "guided, detectors": GUIDED | DETECTORS,
}


def seeded(settings: Settings, seed: int) -> dict[str, str]:
    return {**settings, "SEEDPOINT_SEED": str(seed)}


@dataclass(frozen=True)
class Trial:
    """A program, and what it prints when nothing goes wrong."""

    command: Command
    output: str
    seconds: float = 600

    def fails(self, settings: Settings) -> bool:
        """A crash, a finding, other output or a hang."""
        clean = {k: v for k, v in os.environ.items() if not k.startswith("SEEDPOINT_")}
        try:
            result = subprocess.run(
                self.command,
                env={**clean, **settings, "SEEDPOINT_SYMBOLIZER": "0"},
                capture_output=True,
                timeout=self.seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return True
        return result.returncode != 0 or result.stdout != self.output.encode()

    def failures(self, settings: Settings, seeds: int) -> int:
        return sum(self.fails(seeded(settings, s)) for s in range(1, seeds + 1))

    def first_failure(self, settings: Settings, seeds: int) -> int | None:
        tried = range(1, seeds + 1)
        return next((s for s in tried if self.fails(seeded(settings, s))), None)
