"""Homomorphic encryption: its back ends, and the files that pass between a client and a server."""
