from mediakin_services.cli.main import main

main()
