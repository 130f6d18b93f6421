import numpy as np
import pytest


@pytest.fixture(scope="session")
def make_run():
    """Arrays as a run leaves them. Toys are class + object + view; each web image is an object of its own."""

    def make(classes=3, objects=10, views=6, dimensions=16, shift=0.0, seed=0):
        rng = np.random.default_rng(seed)
        domain, label, thing, view = np.indices((2, classes, objects, views)).reshape(4, -1)
        toy = domain == 0
        features = 3 * rng.normal(size=(classes, dimensions))[label] + 0.2 * rng.normal(size=(len(toy), dimensions))
        features[toy] += rng.normal(size=(classes, objects, dimensions))[label, thing][toy]
        features[toy] += rng.normal(size=(views, dimensions))[view[toy]]
        features[~toy] += 2**0.5 * rng.normal(size=(toy.sum(), dimensions)) + shift
        labels = np.char.add("class", label.astype(str))
        return {
            "features": features.astype(np.float32),
            "labels": labels,
            "assigned": labels,
            "domains": np.where(toy, "toy", "web"),
            "groups": np.where(toy, thing, thing * views + view).astype(str),
            "views": np.where(toy, view.astype(str), ""),
            "clips": np.full(len(view), ""),
            "splits": np.where(thing < 0.7 * objects, "train", "test"),
        }

    return make
