"""`theremin monitor`: draws the instrument in a terminal, even over a slow connection."""
