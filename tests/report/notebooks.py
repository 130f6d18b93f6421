"""Running the notebooks in a test."""

import runpy
import sys

import matplotlib as mpl
import pytest
import yaml
from tiny import ROOT

NOTEBOOKS = yaml.safe_load((ROOT / "params.yaml").read_text())["analyses"]


def run_notebooks(checkout, names, out, variables=None):
    """In this process, which is much faster than a kernel each. Returns the Markdown that they show."""
    shown = []
    (checkout / "analysis").mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch, mpl.rc_context():
        patch.chdir(checkout / "analysis")
        patch.syspath_prepend(ROOT / "analysis")
        patch.setattr("IPython.display.display", lambda thing, **_: shown.append(getattr(thing, "data", None)))
        for helper in ("_notebook", "_figures"):  # they remember the studies, and set the style
            sys.modules.pop(helper, None)
        for name in names:
            (out / name).mkdir(parents=True, exist_ok=True)
            patch.setenv("TOYSHIFT_KEEP", str(out / name))
            left = runpy.run_path(ROOT / "analysis" / f"{name}.py")
            if variables is not None:
                variables[name] = left
    return "\n".join(text for text in shown if isinstance(text, str))
