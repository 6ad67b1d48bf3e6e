"""The calculator server: every digit that it shows is proven."""
