"""How the media correspond: their agreement, weights and shared space."""
