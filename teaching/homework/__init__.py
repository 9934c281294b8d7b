"""Three nbgrader assignments, and the commands that release and mark them: see docs/teaching.md."""
