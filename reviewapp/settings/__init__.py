"""`base` touches nothing. `live` adds what comes from the environment and the data folder."""
