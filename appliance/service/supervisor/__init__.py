"""The main process: it handles commands, keeps the state, and restarts failed workers."""
