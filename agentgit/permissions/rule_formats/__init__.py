"""One module for each client, which compiles a policy to that client's own rules."""
