"""What a result's columns say about its clusters."""
