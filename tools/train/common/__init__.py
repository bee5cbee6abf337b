"""What all the networks share: layers, the optimiser, the training loop and the command class."""
