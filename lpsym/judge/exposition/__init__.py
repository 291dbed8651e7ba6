"""The kernel's arguments as a textbook gives them. Only reports import this package."""
