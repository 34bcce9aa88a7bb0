"""Mail and webhook calls that wait to be sent."""
