"""Mail and the webhook, from the environment."""
