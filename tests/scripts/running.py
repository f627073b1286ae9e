"""Runs a script of benchmarks/ or jobs/ in this process, as `python SCRIPT ARGUMENTS` would."""

import ast
import contextlib
import io
import os
import sys
from pathlib import Path
from types import ModuleType
from unittest import mock

import pytest

ROOT = Path(__file__).parents[2]


class Script:
    """Its definitions are run first and its `__main__` block later, so that sizes can be set in between."""

    def __init__(self, name):
        self.path = ROOT / name

    def load(self, **constants):
        """Gives the script as a module, with `constants` in place of its own. Call this inside `beside`."""
        # Under its own name, the processes that it spawns can import it.
        module = sys.modules[self.path.stem] = ModuleType(self.path.stem)
        module.__file__ = str(self.path)
        self._execute(module, [node for node in self._statements() if not _is_main_block(node)])
        for name, value in constants.items():
            assert hasattr(module, name), f"{self.path.name} has no {name}"
            setattr(module, name, value)
        return module

    def run(self, *arguments, **constants):
        """Gives what the script prints. An exit with any status but 0 is raised."""
        output = io.StringIO()
        with (
            mock.patch("sys.argv", [str(self.path), *map(str, arguments)]),
            contextlib.redirect_stdout(output),
        ):
            module = self.load(**constants)
            blocks = filter(_is_main_block, self._statements())
            try:
                self._execute(module, [statement for block in blocks for statement in block.body])
            except SystemExit as error:
                if error.code:
                    raise
        return output.getvalue()

    def _statements(self):
        return ast.parse(self.path.read_text("utf-8")).body

    def _execute(self, module, statements):
        exec(compile(ast.Module(statements, []), self.path, "exec"), vars(module))


def _is_main_block(node):
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


@contextlib.contextmanager
def beside(name):
    """Lets a script import its neighbours, whose names a test's own modules may have too."""
    folder = (ROOT / name).parent
    neighbours = [path.stem for path in folder.glob("*.py")]
    shadowed = {name: sys.modules.pop(name) for name in neighbours if name in sys.modules}
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "path", [str(folder), *sys.path])
            # Ray gives its workers the script's folder only if `__main__` is a file, which xdist's is not.
            patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
            yield
    finally:
        for neighbour in neighbours:
            sys.modules.pop(neighbour, None)
        sys.modules.update(shadowed)


def runs(*names):
    """Marks a test as the tiny form of these scripts. Its fixture `script` is each in turn."""
    return pytest.mark.parametrize("script", names, indirect=True)


def scripts_in(folder):
    return {str(path.relative_to(ROOT)) for path in (ROOT / folder).glob("*.py")}


def scripts_run_by(namespace):
    """Gives the scripts that `runs` names on a module's tests."""
    tests = [test for name, test in namespace.items() if name.startswith("test_")]
    marks = [mark for test in tests for mark in getattr(test, "pytestmark", [])]
    return {name for mark in marks if mark.args[:1] == ("script",) for name in mark.args[1]}
