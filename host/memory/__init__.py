"""Files of patterns, and the experiments on the associative memory."""
