"""The formats that write a tree in plain brackets, and the syntax that they share."""
