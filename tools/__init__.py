"""The parts of `./dev` that are written in Python. They run in the project's environment."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
