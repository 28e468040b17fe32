from cpest.cli import main

main()
