"""Starts tl-record's recorder in a Python that imports torch.

tl-record puts this folder first in PYTHONPATH. This module takes it out of sys.path again, and
then runs the sitecustomize that it was hiding.
"""

import os
import sys

TYPE_CHECKING = False  # typing takes long to import, and every Python of the job runs this file.
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(__file__)


def note(name: str, text: str = "") -> None:
    """Leaves a note for tl-record."""
    try:
        with open(os.path.join(os.environ["TL_RECORD_NOTES"], name), "w") as file:
            file.write(text)
    except (KeyError, OSError):
        pass  # tl-record has ended, and this process has outlived it.


def attach() -> None:
    from importlib import import_module
    from types import ModuleType

    note("torch")
    try:
        package = sys.modules["_tl_record"] = ModuleType("_tl_record")
        package.__path__ = [HERE]
        import_module("_tl_record.steps").attach(note)
    except Exception as error:
        note("problem.attach", "cannot record with this PyTorch: %r\n" % error)


class TorchFinder:
    """Calls attach() once torch is imported. Importing it sooner would change the program."""

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != "torch":
            return None
        others = [other for other in sys.meta_path if other is not self]
        specs = (other.find_spec(name, path) for other in others if hasattr(other, "find_spec"))
        spec: "Any" = next(filter(None, specs), None)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return spec
        execute = spec.loader.exec_module

        def execute_and_attach(module: "Any") -> None:
            execute(module)
            if module.__name__ == "torch" and self in sys.meta_path:
                sys.meta_path.remove(self)
                attach()

        spec.loader.exec_module = execute_and_attach
        return spec


def main() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != HERE]
    note("python")
    sys.meta_path.insert(0, TorchFinder())
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
        sys.modules["sitecustomize"] = this


main()
