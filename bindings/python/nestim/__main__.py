"""The nestim command, which hands its process to the program in the package."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "nestim")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
