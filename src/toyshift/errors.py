"""The one error that users are meant to read."""


class UserError(ValueError):
    """Something the user can fix. Commands print the message, with no traceback."""
