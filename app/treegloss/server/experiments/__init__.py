"""Research on annotation: timed studies and simulations."""
