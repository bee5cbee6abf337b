"""`theremin doctor`: every check, and the cure for each problem."""
