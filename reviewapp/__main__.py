from reviewapp.cli import main

main(prog_name="proofdesk")
