"""The buttons and the status LED, on GPIO pins."""
