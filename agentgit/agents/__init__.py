"""The front end for coding clients' hooks. Each client has an adapter, named after it."""
