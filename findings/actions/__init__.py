"""One action for each file. A page, the command line and a bulk action all call these."""
