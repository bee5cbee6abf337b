"""Recognises the poses and movements of one hand. It uses no device and no clock."""
