from heldout.cli.main import main

main(prog_name="heldout")
