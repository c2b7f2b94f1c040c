"""Sets a checkout up, for the Makefile."""
