"""`python -m mist` is the `mist` command."""

from mist.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
