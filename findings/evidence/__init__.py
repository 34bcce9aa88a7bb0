"""What is stored about one finding: its claim, its exhibits and its history."""
