from kairo.cli import main

main(prog_name="kairo")
