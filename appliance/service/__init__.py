"""Live play: a supervisor process, and workers for vision, audio, and MIDI and OSC."""
