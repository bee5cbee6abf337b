"""The `theremin` command, with a file for each subcommand. Heavy imports wait until one runs."""
