"""Run Bendbox from a checkout."""

from sandbox.cli import main

if __name__ == "__main__":
    main()
