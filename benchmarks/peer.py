"""py-ciu, set up on a whyrank predictor: a bare numpy function, and float columns as it needs."""

import numpy as np
import pandas as pd
from ciu import CIU


class Peer:
    def __init__(self, spec, predict):
        """`predict` takes rows to a column of scores."""
        np.random.seed(0)  # noqa: NPY002 - py-ciu draws from the global generator
        self.names, outcome = [c.name for c in spec.criteria], spec.outcomes[0]
        self.concepts = {c.name: [self.names[i] for i in spec.columns[c.name]] for c in spec.concepts}
        self.ciu = CIU(
            lambda frame: predict(frame.to_numpy(dtype=float)),
            [outcome.name],
            in_minmaxs=pd.DataFrame([(c.low, c.high) for c in spec.criteria], self.names, dtype=float),
            out_minmaxs=pd.DataFrame({"mins": [outcome.low], "maxs": [outcome.high]}, [outcome.name]),
            category_mapping={c.name: list(c.grid(1000)) for c in spec.criteria if c.step},
            vocabulary=self.concepts,
        )

    def importance(self, rows):
        """Rows by criteria, then concepts."""
        frame = pd.DataFrame(rows, columns=self.names)
        found = [self.ciu.explain_all(frame)["CI"].to_numpy().reshape(len(rows), -1)]
        if self.concepts:
            found.append([self.ciu.explain_voc(frame.iloc[[row]])["CI"] for row in range(len(rows))])
        return np.hstack(found)
