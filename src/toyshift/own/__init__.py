"""A user's own two folders of images: the study with its report, and features for `score`."""
