"""Protocols that parties play over links, and the garbled circuits among them."""
