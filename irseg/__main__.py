"""`python -m irseg` is the `irseg` command."""

from irseg.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
