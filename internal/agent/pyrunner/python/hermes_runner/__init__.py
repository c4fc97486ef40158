"""Serves one Python plugin to the host, over stdin and stdout.

A process starts for every plugin, so start-up is most of the cost. Modules that are slow to import (typing, asyncio,
inspect, traceback, argparse, pathlib) are imported where they are needed, and each file has its own TYPE_CHECKING.
"""
