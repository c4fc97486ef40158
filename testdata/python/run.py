"""Load plugins on request, each as if in a new interpreter.

A request is a line of JSON with the plugin's folder and the folders for
sys.path. The answer is a line with what it printed and what it raised.
"""

import contextlib
import functools
import importlib.machinery
import importlib.util
import io
import json
import os
import sys
from typing import Dict, List

# Modules with these prefixes are forgotten between plugins.
OURS = ("acme", "runner", "extlib", "things", "plugin")

# Compiling takes most of the time, and the same text at the same path gives the same code.
importlib.machinery.SourceFileLoader.source_to_code = staticmethod(
    functools.lru_cache(256)(lambda text, path: compile(text, path, "exec", dont_inherit=True))
)


def load(folder: str, path: List[str]) -> Dict[str, str]:
    saved, printed = sys.path[:], io.StringIO()
    raised = detail = ""
    sys.path[:0] = path
    try:
        spec = importlib.util.spec_from_file_location("plugin", os.path.join(folder, "__init__.py"))
        assert spec and spec.loader
        sys.modules["plugin"] = importlib.util.module_from_spec(spec)
        with contextlib.redirect_stdout(printed):
            spec.loader.exec_module(sys.modules["plugin"])
    except (Exception, SystemExit) as error:
        raised, detail = type(error).__name__, str(error)
    sys.path[:] = saved
    sys.path_importer_cache.pop(folder, None)
    for name in [name for name in sys.modules if name.startswith(OURS)]:
        del sys.modules[name]
    return {"printed": printed.getvalue(), "raised": raised, "detail": detail}


for line in sys.stdin:
    print(json.dumps(load(**json.loads(line))), flush=True)
