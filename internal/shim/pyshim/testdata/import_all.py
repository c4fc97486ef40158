"""Import each old path on stdin twice: it must give the new home's object, and warn once."""

import importlib
import importlib.util
import json
import os
import sys
import warnings
from unittest import mock

rows = json.load(sys.stdin)
for row in rows:
    module = row["Import"] or row["To"]["Module"]
    root = module.partition(".")[0]
    if not any(os.path.exists(os.path.join(os.environ["PYTHONPATH"], root + end)) for end in ("", ".py")):
        # Fake other projects, and what the standard library lacks on this system.
        if isinstance(sys.modules.get(root), mock.Mock) or importlib.util.find_spec(root) is None:
            while module:
                sys.modules.setdefault(module, mock.MagicMock())
                module = module.rpartition(".")[0]

failures = []
for row in rows:
    old, new = row["From"], row["To"]
    name, new_name = (old["Name"], new["Name"]) if old["Name"] else ("SAMPLE", "SAMPLE")
    got, want = {}, {}
    exec(f"from {new['Module']} import {new_name} as value" if new_name else "", want)
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        for _ in range(2):
            exec(f"from {old['Module']} import {name} as value", got)
    texts = [str(w.message) for w in seen if w.category.__name__ == "HermesCompatWarning"]
    if got["value"] is not (want["value"] if new_name else importlib.import_module(new["Module"])):
        failures.append(f"{old}: the wrong object")
    if len(texts) != 1 or not texts[0].startswith(f"{old['Module']}.{name} has moved to {new['Module']}"):
        failures.append(f"{old}: warned {texts}")
sys.exit("\n".join(failures) or None)
