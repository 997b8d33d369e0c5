from cwm_cli.cli import main

main(prog_name="cwm")
