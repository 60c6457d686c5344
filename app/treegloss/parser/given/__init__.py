"""What the parser makes of the tiers that come with a sentence: tags, arcs and glosses."""
