"""Each `theremin` command as a process, timed on small and large inputs."""
