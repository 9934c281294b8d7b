"""Exam papers that differ in their numbers, and in nothing else. Each key is worked without the library."""
