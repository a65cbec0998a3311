"""The file that spark-submit runs: its arguments are Perron's command line."""

from perron.cli.main import main

main()
