"""Numbers that are exact for as long as they can be, and rigorous balls after that."""
