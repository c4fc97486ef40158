"""Runs pip so that it cannot build a package.

--only-binary does not hold for a dependency that is named by its address.
"""

import sys

sys.path[:] = [entry for entry in sys.path if entry]  # not the working directory


def refuse_builds(event: str, args: "tuple[object, list[str]]") -> None:
    """Stops pip from starting Python again, as every build does."""
    if event == "subprocess.Popen" and sys.executable in args[1]:
        sys.exit("ERROR: a dependency has no wheel, and building it would run its code")


sys.addaudithook(refuse_builds)
__import__("runpy").run_module("pip", run_name="__main__", alter_sys=True)
