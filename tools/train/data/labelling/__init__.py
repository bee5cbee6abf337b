"""Labels for photos: from MediaPipe, from a teacher model, and from LabelMe files."""
