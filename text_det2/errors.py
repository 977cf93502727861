"""The one kind of error that the commands show as a message, without a traceback."""


class InputError(ValueError):
    """Something the user supplied is missing or wrong. The message names it and says why."""
