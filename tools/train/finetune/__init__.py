"""Fine-tunes the whole-frame network on an owner's labelled pictures."""
