"""From text to a tree. The grammar is the whitelist: nothing here can name a Python object."""
