"""Write loans.csv: invented applications, decided by a planted rule that ignores some of the columns."""

from pathlib import Path

import numpy as np

from whyrank.tables.writing import csv_text


def applications(count, seed):
    random = np.random.default_rng(seed)
    return {
        "Application": [f"application {number}" for number in range(1, count + 1)],
        "Income": 500 * random.integers(30, 181, count),
        "Debt ratio": random.uniform(0, 70, count).round(1),
        "Years employed": random.integers(0, 31, count),
        "Credit history": random.choice(["bad", "poor", "fair", "good", "excellent"], count),
        "Guarantor": random.choice(["none", "relative", "employer"], count),
        "Housing": random.choice(["owned", "mortgaged", "rented"], count),
        "Purpose": random.choice(["business", "car", "education", "holiday", "renovation"], count),
        "Amount": 500 * random.integers(2, 81, count),
    }


def decide(table):
    declined = (
        (np.isin(table["Credit history"], ["bad", "poor"]) & (table["Guarantor"] == "none"))
        | ((table["Debt ratio"] >= 45) & (table["Housing"] != "owned"))
        | (np.isin(table["Purpose"], ["business", "holiday"]) & (table["Income"] < 40000))
    )
    return np.where(declined, "declined", "approved")


def loans_csv():
    table = applications(400, seed=0)
    table["Decision"] = decide(table)
    return csv_text([list(table), *(list(map(str, row)) for row in zip(*table.values(), strict=True))])


if __name__ == "__main__":
    Path(__file__).with_name("loans.csv").write_text(loans_csv(), encoding="utf-8", newline="")
