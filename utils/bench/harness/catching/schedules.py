"""The schedules that are compared, and whether one run exposes a bug."""

import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from ..tools import Bench, Command

Settings = Mapping[str, str]

DETECTORS = {"SEEDPOINT_PROTECT": "1", "SEEDPOINT_VERIFY": "1"}
GUIDED = {"SEEDPOINT_POLICY": "guided"}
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
    threaded: bool = False

    def fails(self, settings: Settings) -> bool:
        """A crash, a finding, other output or a hang."""
        clean = {k: v for k, v in os.environ.items() if not k.startswith("SEEDPOINT_")}
        if self.threaded:
            clean["SEEDPOINT_INTERLEAVE"] = "1"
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

    def outcomes(self, settings: Settings, seeds: int) -> list[bool]:
        return [self.fails(seeded(settings, s)) for s in range(1, seeds + 1)]

    def failures(self, settings: Settings, seeds: int) -> int:
        return sum(self.outcomes(settings, seeds))

    def sweep_exhaustively(self, bench: Bench) -> Literal["caught", "proved", "open"]:
        """As above, a run that hangs counts as a catch."""
        report = bench.scratch / "sweep.json"
        report.unlink(missing_ok=True)
        sweep: Command = [bench.cc[0], "sweep", "-q", "--policy=exhaustive", "--count=8"]
        options = [f"--timeout={self.seconds}", f"--json={report}"]
        subprocess.run(
            [*sweep, *options, "--", *self.command], capture_output=True, check=False
        )
        found = json.loads(report.read_text("utf-8"))
        if found["summary"]["fail"] or found["summary"]["timeout"]:
            return "caught"
        return "proved" if found["exhaustive"]["complete"] else "open"
