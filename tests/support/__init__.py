"""What tests share: drawn input, measurements of sound, and a running service."""
