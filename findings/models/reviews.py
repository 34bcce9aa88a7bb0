"""What a review asked, and what it was told."""
