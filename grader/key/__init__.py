"""From runs of the reference to a key."""
