from perron.cli.main import main

main()
