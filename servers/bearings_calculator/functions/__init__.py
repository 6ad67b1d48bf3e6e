"""The functions and constants that an expression may name; `catalog` lists them all."""
