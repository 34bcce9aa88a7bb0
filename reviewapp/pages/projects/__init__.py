"""Creating a project, and its settings, members, invitations and API tokens."""
