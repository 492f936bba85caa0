"""The course site and its editions."""
