from bearings_cli.main import main

main()
