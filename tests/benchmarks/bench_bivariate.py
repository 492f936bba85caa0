"""BivariateLogit against VGAM's binom2.or, on the same rows."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from clinrep.methods.regression.bivariate import BivariateLogit
from clinrep.methods.regression.joint import PAIRS, joint_probabilities

VGAM = """
if (!suppressMessages(require(VGAM, quietly = TRUE))) quit()
arguments <- commandArgs(TRUE)
table <- as.matrix(read.csv(arguments[1], header = FALSE))
Y <- table[, 1:2]
X <- table[, -(1:2)]
invisible(vglm(Y[1:263, ] ~ X[1:263, ], binom2.or))  # loads VGAM's methods before the clock starts
repeats <- as.integer(arguments[2])
used <- system.time(for (i in 1:repeats) fit <- vglm(Y ~ X, binom2.or))
cat(sum(used[1:2]) / repeats, format(logLik(fit), digits = 15))
"""


def rows(scale: int, seed: int) -> Iterable[dict]:
    patients, repeats = (263, 200) if scale == 1 else (10_000 * scale, 1)
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(patients, 16))
    first, second = rng.normal(0, 0.2, (2, 16)) @ X.T + [[-1.2], [-1.6]]
    Y = PAIRS[(rng.random(patients) > joint_probabilities(first, second, 1.0).cumsum(axis=0)[:3]).sum(axis=0)]

    def row(tool: str, seconds: float, log_likelihood: float) -> dict:
        job = {"job": "bivariate logit", "size": f"{patients:,} x 16", "tool": tool}
        return job | {"seconds": seconds, "quality": f"log-likelihood {log_likelihood:.3f}"}

    BivariateLogit().fit(X[:263], Y[:263])
    started = time.process_time()
    fits = [BivariateLogit().fit(X, Y) for _ in range(repeats)]
    yield row("clinrep", (time.process_time() - started) / repeats, fits[0].log_likelihood_)

    if rscript := shutil.which("Rscript"):
        with tempfile.TemporaryDirectory() as folder:
            script, table = Path(folder, "fit.R"), Path(folder, "rows.csv")
            script.write_text(VGAM, encoding="utf-8")
            np.savetxt(table, np.hstack([Y, X]), delimiter=",")
            answer = subprocess.check_output([rscript, script, table, str(repeats)], encoding="utf-8")
        if answer.strip():
            yield row("VGAM", *map(float, answer.split()))
