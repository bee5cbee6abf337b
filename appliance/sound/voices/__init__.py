"""The wavetable oscillator and its timbres."""
