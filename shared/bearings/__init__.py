"""What the four servers have in common. No name in this package is public."""
