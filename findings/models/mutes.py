"""What shapes the queue: mutes and saved filters."""
