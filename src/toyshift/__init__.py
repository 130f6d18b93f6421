"""Feature alignment across the shift from toys to web photos."""
