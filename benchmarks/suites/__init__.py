"""One module for each suite, with a docstring for its heading and `run(data)`."""
