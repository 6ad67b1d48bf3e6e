"""Whether a finished table is true.

`checking` compares it with its extract, which `extracts` finds, and commits a `verdict`. `standing` says whether that
verdict still holds, and `finishing` applies it to a change of status.
"""
