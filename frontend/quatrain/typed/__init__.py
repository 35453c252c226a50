"""The syntax tree with its names, shapes and constants resolved: what the checker proves and the interpreter runs."""
