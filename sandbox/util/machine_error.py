"""The error for something that the machine lacks, as opposed to a mistake in a file."""


class MachineError(RuntimeError):
    """The machine lacks something, such as OpenGL or an optional package. The message says what to install."""
