"""The page for a phone: a web server that is one more client of the control socket."""
