"""The course's six talks, each built into one HTML file that needs no network.

A talk is two files in `talks/`: its words in Markdown, and a class that computes its numbers and pictures.
"""
