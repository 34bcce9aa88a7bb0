"""The clocks of promoted findings. They read the ledger and write notes to it, and never change a finding's state."""
