"""The errors that a user can act on. Each message says what was found, where, and what to do."""


class SimpError(Exception):
    """The base of every error that simp raises on purpose."""


class InputError(SimpError):
    """A path, file, model or option is wrong. Running the same command again will not help."""


class UnreadableError(InputError):
    """One file is missing or damaged. A corpus run goes on without it."""


class JobError(SimpError):
    """The work started and could not finish. Running the same command again resumes it."""
