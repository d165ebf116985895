"""How well fitted weights do on one source."""

import numpy as np
from fit import detections, verdicts
from gather import Scene, Showing
from library import Array

TRUSTED_LOG_ODDS = np.log(0.65 / 0.35)


def naming(showings: list[Showing], rank: Array, name: Array, features: int) -> str:
    x, right = verdicts(showings, rank, features)
    log_odds, known = x @ name, np.array([s.truth >= 0 for s in showings])
    named, rejected = (right & (log_odds >= 0))[known].mean(), (log_odds < 0)[~known].mean()
    auroc = (log_odds[known, None] > log_odds[~known]).mean()
    return (
        f"top1 {right[known].mean():.3f}  named {named:.3f}  rejected {rejected:.3f}  "
        f"open_set {(named + rejected) / 2:.3f}  auroc {auroc:.3f}"
    )


def finding(scenes: list[Scene], weights: Array, features: int) -> str:
    rows, log_odds, right = (
        np.concatenate(part)
        for part in zip(*(detections(scene, weights, features) for scene in scenes), strict=True)
    )
    wanted, precisions = np.concatenate([scene.truth[:, 0] for scene in scenes]), []
    for name in np.unique(wanted):
        own = rows[:, 0] == name
        hits = right[own][np.argsort(-log_odds[own])]
        best_later = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[
            ::-1
        ]
        precisions.append(best_later[hits].sum() / (wanted == name).sum())
    trusted = right[log_odds >= TRUSTED_LOG_ODDS]
    return (
        f"ap50 {np.mean(precisions):.3f}  precision {trusted.sum() / max(len(trusted), 1):.3f}  "
        f"recall {trusted.sum() / len(wanted):.3f}"
    )
