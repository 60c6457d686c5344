"""Projects: their settings, members, invitations and guidelines, and the interface of their tasks."""
