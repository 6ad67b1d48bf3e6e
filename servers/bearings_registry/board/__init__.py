"""The progress page: one HTML file that needs no server and no network."""

from bearings_registry.board.page import write_board

__all__ = ["write_board"]
