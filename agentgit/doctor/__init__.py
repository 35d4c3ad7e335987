"""Reporting on a clone: its status, what is wrong with it, and how to fix that."""
