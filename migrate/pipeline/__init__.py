"""Put each command's pipeline together."""
