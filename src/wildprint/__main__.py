from wildprint.cli import main

main()
