"""The tools that write: each decides on changes from a plan, and the registry commits them."""
