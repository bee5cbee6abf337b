"""`theremin doctor`: checks the installation and the devices, and says how to fix each problem."""
