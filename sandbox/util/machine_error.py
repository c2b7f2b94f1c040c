"""The error for something that the machine lacks, as opposed to a mistake in a file."""


class MachineError(RuntimeError):
    """Its message says what to install."""
