"""The search page and the HTTP API. Nothing here writes to an index."""

DEFAULT_HOST = "127.0.0.1"
