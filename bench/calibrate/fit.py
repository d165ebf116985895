"""Logistic fits of the weights. No term counts against an object, and each source has one say."""

import functools
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from gather import Scene, Showing
from library import (
    BOX,
    DINOV2,
    DOUBTS,
    EVIDENCE,
    HISTOGRAM,
    SIFT,
    TERMS,
    WITHOUT_COLOUR,
    Array,
    Recognizer,
)
from scipy.optimize import minimize
from scipy.special import expit

COLOURED = {"COLOUR", "TRIM", "CHROMA", "RELIT", "HISTOGRAM", "HUE_AGREES", "COLOUR_LEAD"}
KEYPOINTS = {"BAG", "GEOMETRY", "COVERAGE"}
REASSURING = {"LEAD", "CROWDED", "SHORTFALL"}
KIND_WEIGHTS = {"plain": 1, "light": 0.7, "one view": 0.5, "recoloured": 0.5, "grey": 1}


@functools.cache
def recognizer(memory: Path, features: int) -> Recognizer:
    return Recognizer(memory, features)


def is_used(term: str, mode: int) -> bool:
    if term == "VIVID":  # It counts through HUE_AGREES alone.
        return False
    if term in KEYPOINTS:
        return bool(mode & SIFT)
    if term.startswith("LEARNED"):
        return bool(mode & DINOV2)
    return bool(mode & HISTOGRAM) and not (mode & WITHOUT_COLOUR and term in COLOURED)


def limits(mode: int) -> list[tuple[float | None, float | None]]:
    return [(0, None if is_used(term, mode) else 0) for term in TERMS]


def equal_says(groups: Sequence[Hashable]) -> Array:
    sizes = Counter(groups)
    return np.array([1 / sizes[group] / len(sizes) for group in groups])


def descend(
    loss: Callable[[Array], tuple[float, Array]],
    bounds: list[tuple[float | None, float | None]],
    ridge: Array,
) -> Array:
    def penalised(weights: Array) -> tuple[float, Array]:
        value, slope = loss(weights)
        return value + float(ridge @ weights**2) / 2, slope + ridge * weights

    start = np.zeros(len(bounds))
    return np.asarray(minimize(penalised, start, jac=True, bounds=bounds, method="L-BFGS-B").x)


def logistic(
    x: Array, right: Array, says: Array, bounds: list[tuple[float | None, float | None]], bias: int
) -> Array:
    """Column `bias` is all ones."""
    says, centre = says / says.sum(), x.mean(0) * (np.arange(len(bounds)) != bias)
    x = x - centre

    def loss(weights: Array) -> tuple[float, Array]:
        z = x @ weights
        return float(says @ (np.logaddexp(0, z) - right * z)), x.T @ (says * (expit(z) - right))

    weights = descend(loss, bounds, 0.004 * (says @ right) * x.var(0))
    weights[bias] -= centre @ weights
    return weights


def fit_rank(showings: list[Showing], mode: int) -> Array:
    known = [s for s in showings if s.truth >= 0 and len(s.objects) > 4]
    says = equal_says([s.source for s in known]) * [KIND_WEIGHTS[s.kind] for s in known]
    x = np.concatenate([s.rows - s.rows[s.truth] for s in known]).astype(float)
    owner = np.repeat(np.arange(len(known)), [len(s.rows) for s in known])

    def loss(weights: Array) -> tuple[float, Array]:
        odds = np.exp(np.minimum(x @ weights, 50))
        totals = np.bincount(owner, odds)
        return float(says @ np.log(totals)), x.T @ (odds * (says / totals)[owner])

    return descend(loss, limits(mode), 0.004 * x.var(0))


def verdicts(showings: list[Showing], rank: Array, features: int) -> tuple[Array, Array]:
    """The best object's terms and doubts, and whether it is the right one."""
    judged = [recognizer(s.memory, features).judge(rank, s.objects, s.rows) for s in showings]
    pairs = list(zip(showings, judged, strict=True))
    x = np.array([[*s.rows[best], *doubts] for s, (best, doubts) in pairs], float)
    return x, np.array([best == s.truth for s, (best, _) in pairs])


def against_look_alike(showing: Showing, rank: Array, count: int) -> Showing:
    """A small memory with the most like wrong object. Chance seldom picks it, but people do."""
    wrong = np.arange(len(showing.objects)) != showing.truth
    nearest = np.argmax(np.where(wrong, showing.rows @ rank, -np.inf))
    wrong[nearest] = False
    chosen = [nearest, *np.flatnonzero(wrong)[: count - 1]]
    return replace(showing, objects=showing.objects[chosen], rows=showing.rows[chosen], truth=-1)


def fit_name(showings: list[Showing], rank: Array, mode: int, features: int) -> Array:
    whole = [s for s in showings if len(s.objects) > 4 and s.kind != "recoloured"]
    showings = showings + [against_look_alike(s, rank, n) for s in whole for n in (1, 4)]
    x, right = verdicts(showings, rank, features)
    groups = [(s.source, min(len(s.objects), 5), s.truth >= 0) for s in showings]
    says = equal_says(groups) * [KIND_WEIGHTS[s.kind] for s in showings]
    rising = [(0 if doubt in REASSURING else None, None) for doubt in DOUBTS]
    return logistic(x, right, says, [*limits(mode), *rising], len(TERMS) + DOUBTS.index("BIAS"))


def overlaps(rows: Array, truth: Array) -> Array:
    """Of each row with each true box of its own object."""
    a, b = rows[:, None, BOX], truth[None, :, BOX]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(
        a[..., :2], b[..., :2]
    )
    shared = sides.clip(0).prod(2)
    either = a[..., 2:].prod(2) + b[..., 2:].prod(2) - shared
    return np.asarray(shared / either * (rows[:, None, 0] == truth[None, :, 0]))


def detections(scene: Scene, weights: Array, features: int) -> tuple[Array, Array, Array]:
    """What `find --all` would report: the rows, their log-odds, and whether each is right."""
    log_odds = scene.rows[:, EVIDENCE] @ weights[:-1] + weights[-1]
    rows, log_odds = recognizer(scene.memory, features).settle(scene.rows, log_odds)
    right = np.zeros(len(rows), bool)
    for claims in overlaps(rows, scene.truth).T >= 0.5:
        right[np.flatnonzero(claims)[:1]] = True
    return rows, log_odds, right


def alone(scene: Scene, kept: float) -> Scene:
    """As if one object were all that is taught, so that no rival explains a wrong box away."""
    rows = scene.rows[scene.rows[:, 0] == kept]
    for term in ("COLOUR_LEAD", "LEARNED_LEAD"):
        rows[:, EVIDENCE.start + TERMS.index(term)] = 0
    return Scene(scene.source, scene.memory, "alone", rows, scene.truth[scene.truth[:, 0] == kept])


def fit_detection(scenes: list[Scene], mode: int, features: int) -> Array:
    """The terms' weights and then the bias. Scale and bias are set on what survives `settle`."""
    scenes = scenes + [alone(s, kept) for s in scenes for kept in np.unique(s.rows[:, 0])]
    wanted = Counter[str]()
    for scene in scenes:
        wanted[scene.source] += len(scene.truth)
    says = [1 / wanted[scene.source] for scene in scenes]
    x = np.concatenate([scene.rows[:, EVIDENCE] for scene in scenes]).astype(float)
    overlap = np.concatenate([overlaps(s.rows, s.truth).max(1, initial=0) for s in scenes])
    # A box is the more right the better it fits, so that the best of several wins.
    right = np.clip((overlap - 0.4) / 0.35, 0, 1)
    row_says = np.repeat(says, [len(scene.rows) for scene in scenes])
    free = (None, None)
    weights = logistic(
        np.c_[x, np.ones(len(x))], right, row_says, [*limits(mode), free], len(TERMS)
    )

    found = [detections(scene, weights, features) for scene in scenes]
    log_odds = np.concatenate([odds for _, odds, _ in found]).astype(float)
    scale, bias = logistic(
        np.c_[log_odds, np.ones(len(log_odds))],
        np.concatenate([hits for _, _, hits in found]),
        np.repeat(says, [len(odds) for _, odds, _ in found]),
        [(0, None), free],
        1,
    )
    return np.asarray(np.r_[weights[:-1] * scale, weights[-1] * scale + bias])
