"""`python -m clusterlib` is the `clusterlib` command."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
