"""The engine: arrays only, and it trusts its input."""
