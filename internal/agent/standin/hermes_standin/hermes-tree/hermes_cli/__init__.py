"""The stand-in for Hermes's package hermes_cli."""
