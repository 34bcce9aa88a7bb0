"""The services that `proofdesk up` embeds: PostgreSQL, a broker in files, and its child processes."""
