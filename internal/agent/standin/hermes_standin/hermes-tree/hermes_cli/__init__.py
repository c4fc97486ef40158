"""The stand-in for Hermes's package hermes_cli."""

# Model providers put it in their User-Agent.
__version__ = "0.20.3"
