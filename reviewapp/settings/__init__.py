"""`base` needs no data folder or database. `live` adds the settings that do."""
