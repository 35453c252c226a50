"""Proves a program's promises, by running it over ranges of values. `prove` says in which order the ways are tried."""
