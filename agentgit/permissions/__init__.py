"""Permission profiles: one definition, compiled to each client's rules and checked by a hook."""
