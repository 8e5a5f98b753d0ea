from stipule.cli import main

main()
