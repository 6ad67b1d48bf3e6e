"""The file that a bundle must name as its entry point."""

from bearings_cli.main import main

main()
