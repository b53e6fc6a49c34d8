"""`python play.py [WORLD]`, the same as `boxdream play [WORLD]`."""

import sys

try:
    from boxdream.app.cli import main
except ModuleNotFoundError as error:
    sys.exit(f"{error}. Install Boxdream first, in this folder: pip install .")

if __name__ == "__main__":
    main(["play", *sys.argv[1:]])
