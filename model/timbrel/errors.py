"""The one exception that Timbrel raises for something the user can put right."""


class TimbrelError(Exception):
    """Bad input, a missing tool or a passed limit. The message names the cause in one line."""
