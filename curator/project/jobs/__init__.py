"""Work for a model or a server."""
