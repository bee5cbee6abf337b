"""The channels and messages between the service's own processes."""
