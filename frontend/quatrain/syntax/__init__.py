"""From text to a syntax tree: `parser.parse`, `parser.read_source` and `standard.standard_module`."""
