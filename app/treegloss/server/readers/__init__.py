"""What readers see: accepted work outside restricted texts. Their role opens no other feature's routes."""
