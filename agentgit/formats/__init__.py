"""Other tools' formats, in and out, and what is made for a reviewer."""
