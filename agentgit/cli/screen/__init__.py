"""Views for a person at a terminal, drawn by rich. Piped output never comes from here."""
