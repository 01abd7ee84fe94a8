"""The model: its arrays and the file that holds them."""
