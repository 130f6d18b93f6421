import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    labels, domains = np.tile(["bee", "cat"], 25), np.repeat(["photo", "sketch"], [20, 30])
    x, y = rng.normal(size=(2, 50)).round(3)
    return pd.DataFrame(
        {"label": labels, "domain": domains, "group": np.arange(50) // 4, "x": x + 4 * (labels == "cat"), "y": y}
    ).round(3)
