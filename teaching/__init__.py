"""What only a teacher needs. It is no part of the package: see docs/teaching.md."""
