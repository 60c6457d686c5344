"""The conventions that glosses follow, and the checks of them."""
