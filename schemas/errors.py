"""The errors that users see. Each message is one line that names the cause and, where there is one, the fix."""


class WildprintError(Exception):
    """The command cannot go on."""


class UnusableFile(WildprintError):
    """One file cannot be used. It gets a row in `rejects` with this message, and the run goes on."""


class UnusableForNow(UnusableFile):
    """The file is sound, but something is missing beside it. The next run tries it again."""
