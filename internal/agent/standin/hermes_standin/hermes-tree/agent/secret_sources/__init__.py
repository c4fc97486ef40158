"""The stand-in for Hermes's package agent.secret_sources."""
