"""A made-up table of customers, in which new ones on a monthly plan cancel most."""

import numpy as np
import pandas as pd


def customers(size, seed=0):
    rng = np.random.default_rng(seed)
    plan = rng.choice(["monthly", "yearly", "two years"], size)
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1460, size), "D")
    fee = rng.integers(200, 2400, size).astype(float)
    fee[rng.random(size) < 0.05] = np.nan
    chance = np.where(plan == "monthly", np.where(joined >= "2023-01-01", 0.7, 0.3), 0.06)
    return pd.DataFrame(
        {
            "Customer ID": 10_000 * (seed + 1) + rng.permutation(size),
            "Plan": plan,
            "Joined": joined,
            "Fee": fee,
            "City": rng.choice(["Zürich", "Genève", "Basel"], size),
            "Cancelled": np.where(rng.random(size) < chance, "yes", "no"),
        }
    )


def untidy(frame):
    """As a spreadsheet exports it: a title, semicolons, amounts and dates as text, and cp1252."""
    fee = frame["Fee"].map(lambda value: f"{value:,.0f},00 €".replace(",", ".", value >= 1000), na_action="ignore")
    text = frame.assign(Fee=fee).to_csv(index=False, sep=";", date_format="%d.%m.%Y")
    return f"Customers, exported\n\n{text}".encode("cp1252")
