"""A small magazine site, written, drawn and synthesised here, for `mediakin demo` to cluster."""
