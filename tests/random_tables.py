"""Random models of rule tables, with a brute-force evaluator that shares no code with the product."""

import json
from itertools import product

import numpy as np


class RandomTables:
    """Criteria c0, c1 and so on under concepts k0, k1 and so on, of which the last is the grade.

    Each scale has the labels v0, v1 and so on, and a third of the criteria have no order.
    """

    def __init__(self, seed, criteria=5, concepts=4, shared=2, open_share=0.0, noise=0.3):
        self.random = random = np.random.default_rng(seed)
        self.sizes = {f"c{i}": int(random.integers(2, 4)) for i in range(criteria)}
        self.criteria, self.parts, self.tables = list(self.sizes), {}, {}
        self.unordered = {name for name in self.criteria if random.random() < 1 / 3}
        unused, linked = (
            list(self.criteria),
            np.bincount(random.integers(0, concepts, shared), minlength=concepts),
        )
        for position in range(concepts):
            left = concepts - position
            count = len(unused) if left == 1 else max(1, round((len(unused) + left - 1) / left))
            parts, unused = unused[:count], unused[count:]
            others = [name for name in self.sizes if name not in parts + unused]
            parts += map(str, random.permutation(others)[: min(linked[position], 2)])
            self._add(f"k{position}", parts, open_share, noise)
            unused.append(f"k{position}")
        self.top = unused[0]

    def _add(self, name, parts, open_share, noise):
        random, levels = self.random, int(self.random.integers(3, 5))
        weights, table = random.dirichlet(np.full(len(parts), 3)), {}
        for cell in product(*(range(self.sizes[part]) for part in parts)):
            mean = weights @ [at / (self.sizes[part] - 1) for at, part in zip(cell, parts, strict=True)]
            level = int(np.clip((1.4 * mean - 0.2 + random.uniform(-noise, noise)) * levels, 0, levels - 1))
            table[cell] = {level, int(random.integers(levels))} if random.random() < open_share else {level}
        self.sizes[name], self.parts[name], self.tables[name] = levels, parts, table

    def text(self):
        def scale(name):
            labels = [f"v{at}" for at in range(self.sizes[name])]
            return (
                {"categories": labels} if name in self.unordered else {"levels": labels, "better": "higher"}
            )

        def rows(table):
            return [
                [*(f"v{at}" for at in cell), [f"v{at}" for at in result]] for cell, result in table.items()
            ]

        concepts = {k: scale(k) | {"parts": self.parts[k], "table": rows(self.tables[k])} for k in self.parts}
        criteria = {name: scale(name) for name in self.criteria}
        return json.dumps({"criteria": criteria, "concepts": concepts, "preference": {"grade": self.top}})

    def row(self):
        return [int(self.random.integers(self.sizes[name])) for name in self.criteria]

    def worlds(self, row):
        """Every way in which the open results can come out, each as the level of every node."""
        worlds = [dict(zip(self.criteria, row, strict=True))]
        for name, parts in self.parts.items():
            table = self.tables[name]
            worlds = [w | {name: level} for w in worlds for level in table[tuple(w[part] for part in parts)]]
        return worlds

    def levels(self, sets, name=None):
        """All that a concept can be, where each criterion has one of its set of values."""
        return {world[name or self.top] for row in product(*sets) for world in self.worlds(row)}

    def every_row(self):
        return product(*(range(self.sizes[name]) for name in self.criteria))
