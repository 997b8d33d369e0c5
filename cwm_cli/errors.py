"""The failures a user can meet. Each message is complete without a traceback."""


class CwmError(Exception):
    """Anything that `cwm` reports in plain words."""

    exit_status = 1


class InputError(CwmError, ValueError):
    """A bad command, spec, data file or model file."""

    exit_status = 2


class FitError(CwmError):
    """EM found no usable fit."""


class WriteError(CwmError):
    """A result could not be written."""


class CwmWarning(UserWarning):
    """Something about a fit that its user should look at."""
