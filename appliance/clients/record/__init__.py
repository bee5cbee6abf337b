"""`theremin record`: what the running instrument sends, saved as it comes."""
