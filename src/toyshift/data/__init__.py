"""Sources, and the one packed format that they all become."""
