"""Models behind an HTTP service: on this machine, on the team's server, or hosted."""
