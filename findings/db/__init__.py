"""PostgreSQL: bulk writes, locks, snapshots and outages."""
