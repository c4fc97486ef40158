"""The stand-in for Hermes's package gateway.platforms."""
