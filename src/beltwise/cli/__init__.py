"""The `beltwise` command: one module for each of its commands."""
