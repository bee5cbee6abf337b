"""Sound output through ALSA."""
