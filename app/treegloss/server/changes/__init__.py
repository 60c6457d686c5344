"""Changes to many sentences at once: one engine previews, applies, lists and undoes them all."""
