"""Clusters that follow what the user says: names, examples and corrections.

Each of the three becomes a prior score for every object and class. `spreading` then lets the
collection's own structure decide, and the outcome is stored as flat boundaries.
"""
