"""Imports and exports in other tools' formats, and the data of a digest or a report."""
