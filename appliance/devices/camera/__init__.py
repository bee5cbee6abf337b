"""Sources of live frames: Pi cameras, USB webcams, video files and drawn hands."""
