"""Run the stages in order, and read the files for the commands that only look at them."""
