"""The interview, which turns an idea into a plan by asking for what the plan lacks."""
