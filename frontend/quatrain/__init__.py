"""Quatrain: one language for secure computation."""
