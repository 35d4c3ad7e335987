"""Two-way sync of the plan with Linear, GitHub Issues and Gitea."""
