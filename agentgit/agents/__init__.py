"""The hooks of coding clients: their payloads in, and their replies out."""
