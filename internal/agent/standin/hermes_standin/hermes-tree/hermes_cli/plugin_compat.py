"""Three inert functions, frozen for the sake of old updaters.

An updater replaces the checkout while it runs, and only then imports these
names. They must keep their signatures for as long as such an updater exists.
"""

from __future__ import annotations


def compat_report(manifests: object = None, *, force: bool = False) -> dict[str, object]:
    """Report no plugin."""
    return {}


def removal_in_effect(today: object = None) -> bool:
    """Say that the old import paths are gone."""
    return True


def summary_lines(report: object, *, today: object = None) -> list[str]:
    """Give nothing to print."""
    return []
