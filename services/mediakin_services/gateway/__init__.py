"""The HTTP gateway: starts jobs, reports on them, and serves their results."""
