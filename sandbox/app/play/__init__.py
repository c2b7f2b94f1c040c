"""A level being played, independent of any window: the session, its clock, rewinding and analysis of the run."""
