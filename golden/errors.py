"""The two ways in which a run ends early."""


class InputError(ValueError):
    """A file, option or parameter cannot be used. The message is one line for the user."""


class CheckError(RuntimeError):
    """The input was fine but a tool, a device or a check failed."""
