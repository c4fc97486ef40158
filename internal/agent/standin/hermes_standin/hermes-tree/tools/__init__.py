"""The stand-in for Hermes's package tools."""
