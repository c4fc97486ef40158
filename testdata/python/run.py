"""Load plugins on request, each as if in a new interpreter.

A request is a line of JSON with the plugin's folder, the folders for sys.path
and the tests to skip. The answer is a line with what it printed and what it raised.

After __init__.py, the functions of each test_*.py run, much as under pytest,
and a line is printed for each.
"""

import contextlib
import functools
import importlib.machinery
import importlib.util
import inspect
import io
import json
import os
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Dict, List, Optional
from unittest import mock

# Modules with these prefixes are forgotten between plugins.
OURS = ("acme", "runner", "extlib", "things", "plugin")


@functools.lru_cache(256)
def compiled(text: bytes, path: str) -> CodeType:
    return compile(text, path, "exec", dont_inherit=True)


def get_code(loader: Any, name: str) -> CodeType:
    """Compile each text of ours once, and look for no byte code, which may be stale."""
    if loader.path.startswith(sys.base_prefix):
        return usual_get_code(loader, name)
    return compiled(loader.get_data(loader.path), loader.path)


usual_get_code = importlib.machinery.SourceFileLoader.get_code
importlib.machinery.SourceFileLoader.get_code = get_code


class Fixture:
    """What the cases use of pytest's monkeypatch and mocker."""

    def setattr(self, *args: Any, raising: bool = True) -> None:
        patch: Any = mock.patch if isinstance(args[0], str) else mock.patch.object
        patch(*args, create=not raising).start()

    def setitem(self, mapping: Any, key: str, value: Any) -> None:
        mock.patch.dict(mapping, {key: value}).start()

    def spy(self, target: Any, name: str) -> None:
        mock.patch.object(target, name, wraps=getattr(target, name)).start()


def execute(name: str, file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run_tests(file: Path, skipped: List[str]) -> None:
    for name, test in list(vars(execute(file.stem, file)).items()):
        if name.startswith("test") and name not in skipped:
            try:
                test(*(Fixture() for _ in inspect.signature(test).parameters))
                print(file.name, name, "passed")
            except Exception:
                print(file.name, name, "FAILED")
            mock.patch.stopall()


def load(folder: str, path: List[str], skipped: Optional[List[str]] = None) -> Dict[str, str]:
    saved, known, printed = sys.path[:], set(sys.modules), io.StringIO()
    raised = detail = ""
    sys.path[:] = [*path, *saved, folder]
    try:
        with contextlib.redirect_stdout(printed):
            files = sorted(Path(top, name) for top, _, names in os.walk(folder) for name in names)
            if Path(folder, "__init__.py") in files:
                execute("plugin", Path(folder, "__init__.py"))
            for file in files:
                if file.name == "conftest.py":
                    execute("conftest", file)
            for file in files:
                if file.name.startswith("test_") and file.suffix == ".py":
                    run_tests(file, skipped or [])
    except (Exception, SystemExit) as error:
        raised, detail = type(error).__name__, str(error)
    sys.path[:] = saved
    sys.path_importer_cache.pop(folder, None)
    for name in set(sys.modules) - known:
        if name.startswith(OURS) or str(getattr(sys.modules[name], "__file__", "")).startswith(folder):
            del sys.modules[name]
    return {"printed": printed.getvalue(), "raised": raised, "detail": detail}


for line in sys.stdin:
    print(json.dumps(load(**json.loads(line))), flush=True)
