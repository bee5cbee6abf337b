"""What plays along with the hands: drone, metronome, backing track, loop and exercises."""
