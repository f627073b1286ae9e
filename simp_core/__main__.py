from simp_core.cli.main import main

main()
