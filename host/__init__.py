"""Everything that runs on the computer: files, training, scoring, plots."""
