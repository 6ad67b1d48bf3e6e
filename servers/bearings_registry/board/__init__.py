"""The progress page: one HTML file that needs no server and no network, and the same page inside a chat."""

from bearings_registry.board.file import write_board

__all__ = ["write_board"]
