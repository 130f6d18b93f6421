"""Running a study: its parameters, its stages, and spreading them over cores or a cluster."""
