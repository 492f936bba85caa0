from clinrep.cli import main

main()
