"""What follows a publication: sending it to the vendor, following up, and retesting the fix."""
