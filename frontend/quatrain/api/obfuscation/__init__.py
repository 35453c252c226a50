"""Obfuscation: its back end, and the folders that it writes."""
