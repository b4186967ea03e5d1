"""Which classifier each recording, driver and skip goes under."""
