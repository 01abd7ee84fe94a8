"""Reading HTML: its visible text, and where in the source each character came from."""
