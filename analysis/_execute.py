"""Run one notebook through papermill: python analysis/_execute.py NAME

It runs in this folder, as in Jupyter. Its executed copy, and the files that it keeps, go to paper/generated/NAME.
"""

import os
import sys
import tempfile
from pathlib import Path

import jupytext
import nbformat
import papermill
from ipykernel.kernelspec import write_kernel_spec

from toyshift.files import atomic

HERE = Path(__file__).resolve().parent
KERNEL = "toyshift"


def execute(name: str) -> None:
    out = HERE.parent / "paper" / "generated" / name
    out.mkdir(parents=True, exist_ok=True)
    notebook = jupytext.read(HERE / f"{name}.py")
    notebook.metadata["kernelspec"] = {"name": KERNEL, "display_name": KERNEL, "language": "python"}
    # A kernel of our own runs this interpreter, whatever kernels the user has or lacks.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(JUPYTER_PATH=scratch, TOYSHIFT_KEEP=str(out), MPLBACKEND="agg")
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
        write_kernel_spec(Path(scratch) / "kernels" / KERNEL, overrides={"argv": command})
        try:
            executed = papermill.execute_notebook(notebook, None, cwd=HERE, progress_bar=False)
        except papermill.PapermillExecutionError as error:
            if error.ename == "UserError":
                sys.exit(f"toyshift: {error.evalue}")
            raise
    executed.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for number, cell in enumerate(executed.cells):  # without random ids and times, equal inputs give an equal file
        cell.id, cell.metadata = f"cell-{number}", {}
    with atomic(out / "notebook.ipynb") as path:
        nbformat.write(executed, path)


if __name__ == "__main__":
    execute(sys.argv[1])
