"""`theremin record`: saves the sound and pictures that the running instrument sends."""
