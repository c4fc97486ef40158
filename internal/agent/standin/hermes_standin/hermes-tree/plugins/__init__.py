"""The stand-in for Hermes's package plugins."""
