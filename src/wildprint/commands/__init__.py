"""The command line: one function for each command, which imports what it needs when it runs."""
