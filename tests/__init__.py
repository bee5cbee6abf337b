"""The tests, in the same folders as `appliance`."""
