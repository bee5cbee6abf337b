"""Videos and pictures in; WAV, trace, overlay and mask files out."""
