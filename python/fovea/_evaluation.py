"""The papers' experiments."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ._calls import AnyPath
from ._jobs import Job, Line, Names, Options, Settings
from ._native import ffi, lib


@dataclass(frozen=True)
class Row:
    """One condition of an experiment."""

    trials: int
    cells: Mapping[str, Mapping[str, float | None]]
    """By column and then by measure, such as `cells["fovea"]["precision"]`."""


@dataclass(frozen=True)
class Claim:
    """Something that the paper claims, and how it fares on this data."""

    claim: str
    verdict: str
    value: float | None
    against: float | None


@dataclass(frozen=True)
class Table:
    """One experiment. It prints as Markdown."""

    title: str
    rows: Mapping[str, Row]
    """By their labels."""
    claims: tuple[Claim, ...]
    notes: tuple[str, ...]
    composed: bool
    """Its pictures were composed from the data set's."""
    plots: tuple[Path, ...]
    markdown: str

    def __str__(self) -> str:
        return self.markdown


def _row(line: Line) -> Row:
    return Row(line["trials"], {key: cell for key, cell in line.items() if isinstance(cell, dict)})


def _table(line: Line, markdown: str) -> Table:
    return Table(
        line["title"],
        {row["label"]: _row(row) for row in line["rows"]},
        tuple(Claim(c["claim"], c["verdict"], c["value"], c["against"]) for c in line["claims"]),
        tuple(line["notes"]),
        line["composed"],
        tuple(map(Path, line["plots"])),
        markdown,
    )


def evaluate(
    data: AnyPath,
    output: AnyPath,
    *,
    only: Names = (),
    objects: int | None = None,
    features: Names | None = None,
    seed: int = 0,
    settings: Settings | None = None,
) -> dict[str, Table]:
    """Runs `fovea eval` on a data set's folder, and gives each experiment's table by its name.

    The report and the plots go into the folder `output`. `only` names the experiments to run, and
    `objects` is the most to teach. The rest is as for a `Memory`.
    """
    job = Job(Options(features=features, seed=seed, settings=settings))
    request = ffi.new("fv_eval_request *", {"only": job.names(only), "objects": objects or 0})
    request.data, request.output = job.path(data), job.path(output)
    lines = zip(job.run(lib.fv_job_eval, request), job.texts, strict=True)
    return {line["experiment"]: _table(line, text) for line, text in lines if "experiment" in line}
