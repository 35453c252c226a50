"""What `quatrain bench` measures and draws."""
