"""Explain a scikit-learn pipeline by concepts. Needs data/ames.csv: see examples/download.py."""

from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import whyrank

here = Path(__file__).parent
sales = pd.read_csv(here / "data" / "ames.csv")
labels = ["Kitchen Qual", "Central Air"]
numbers = ["Gr Liv Area", "Lot Area", "Full Bath", "Overall Qual", "Year Built", "Fireplaces"]
coding = make_column_transformer((OneHotEncoder(), labels), remainder="passthrough")
pipeline = make_pipeline(coding, RandomForestRegressor(50, min_samples_leaf=3, random_state=0))
pipeline.fit(sales[labels + numbers], sales["SalePrice"])

model = whyrank.load(here / "houses.yaml", predictor=pipeline)
print(model.explain("0526301100"), model.compare("0526301100", "0526350040"), sep="\n\n")
