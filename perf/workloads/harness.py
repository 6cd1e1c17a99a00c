"""What every comparison needs: running programs, and the row of results."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DEFAULT_PROGRAM = Path(__file__).resolve().parent.parent.parent / "build/openmp/bin/karpos"


class ComparisonError(Exception):
    """A program is missing or failed, or the two disagree."""


@dataclass(frozen=True)
class Row:
    """Median seconds for the same steps; a ratio above 1 means that Karpos is faster."""

    case: str
    karpos_seconds: float
    peer_seconds: float
    peer: str
    work: float

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.karpos_seconds


def run(command: Sequence[object], folder: Path) -> str:
    """Returns the command's standard output."""
    words = [str(word) for word in command]
    environment = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    try:
        done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    except OSError as error:
        raise ComparisonError(f"cannot start {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        reason = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        raise ComparisonError(f"{Path(words[0]).name} exited with status {done.returncode}: {reason}")
    return done.stdout


def find_peer(variable: str, name: str, advice: str) -> Path:
    """The program that the variable names, or that lies in the folder it names, or on PATH."""
    given = os.environ.get(variable)
    candidates = [given, f"{given}/{name}", f"{given}/bin/{name}"] if given else [name]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return Path(found).absolute()
    raise ComparisonError(f"{name} was not found; put it on PATH or set {variable} to it ({advice})")


def require_agreement(what: str, ours: float, theirs: float, tolerance: float) -> None:
    if not abs(ours - theirs) <= tolerance:
        raise ComparisonError(
            f"{what}: Karpos gives {ours} and the peer {theirs}, more than {tolerance} apart"
        )


class Karpos:
    def __init__(self, program: Path, scratch: Path) -> None:
        if not program.is_file():
            raise ComparisonError(f"there is no {program}; run scripts/build, or give --karpos")
        self.program = program.resolve()
        self.scratch = scratch
        lines = (line.partition(":") for line in run([self.program, "info"], scratch).splitlines())
        facts = {name: value.strip() for name, _, value in lines}
        self.backend = facts["backend"]
        self.device = facts["device"]
        self.threads = int(facts["threads"])
        self.on_gpu = self.backend in ("cuda", "hip")

    def run_file(self, name: str, content: str, *options: str) -> dict[str, Any]:
        """Runs an input, without snapshots or checkpoints, and returns its summary."""
        (self.scratch / name).write_text(content)
        output = [
            "--output",
            "karpos.out",
            "--overwrite",
            "--set",
            "output.fields=off",
            "--set",
            "output.checkpoint=off",
        ]
        run([self.program, "run", name, *output, *options], self.scratch)
        summary: dict[str, Any] = json.loads((self.scratch / "karpos.out/summary.json").read_text())
        return summary

    def run(self, settings: dict[str, Any]) -> dict[str, Any]:
        return self.run_file("case.yaml", json.dumps(settings))
