"""The interface to the operating system: the window, presenting frames and watching files."""
