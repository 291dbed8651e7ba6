"""Independent draws under a stopping rule, with a horizon or without one."""
