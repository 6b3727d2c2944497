"""Exceptions and warnings of our own."""


class LoadError(ValueError):
    """A model or picture is damaged, unsupported, empty or past a limit. The message names the file and the place."""


class LoadWarning(UserWarning):
    """Part of a model was skipped or repaired."""


class BlankFrameWarning(UserWarning):
    """Nothing was in view."""
