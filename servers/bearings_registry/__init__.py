"""The registry server: what is done, who has it, and what can be taken next."""
