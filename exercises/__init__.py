"""The exercises of the course, and what checks them: see README.md."""
