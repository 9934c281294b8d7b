"""A Markdown file and a module for each class. `deck.py` explains how they are written."""
