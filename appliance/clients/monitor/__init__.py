"""`theremin monitor`: the instrument, drawn in a terminal at the far end of a slow link."""
