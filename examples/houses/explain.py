"""Explain a fitted model of house prices. Needs LightGBM, and data/ames.csv: see examples/download.py."""

from pathlib import Path

import pandas as pd
from lightgbm import LGBMRegressor

import whyrank

sales = pd.read_csv(Path(__file__).parent / "data" / "ames.csv", index_col="PID")  # Dean De Cock's
houses = sales.drop(columns=["Order", "SalePrice"])
houses = houses.astype(dict.fromkeys(houses.select_dtypes(exclude="number"), "category"))
estimator = LGBMRegressor(verbose=-1).fit(houses, sales["SalePrice"])

concepts = {"size": ["Gr Liv Area", "Lot Area", "Total Bsmt SF"], "quality": ["Overall Qual", "Overall Cond"]}
model = whyrank.from_estimator(estimator, houses, concepts=concepts, outcome="price", units={"price": "$"})
print(model.explain(526301100), model.compare(526301100, 526350040), sep="\n\n")
