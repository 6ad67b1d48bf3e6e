"""Settings: flags and variables (`flags`), the team's bearings.yaml (`project`), and where records live (`address`)."""
