"""From a trained network to int8 TFLite, and on to the Edge TPU."""
