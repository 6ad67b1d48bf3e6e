"""From text to Python's own syntax tree: split it into tokens, rewrite them as Python, parse, check the whitelist."""
