"""One module per command, each with a `command`: options in, table or JSON out."""
