"""What stands behind the names that `quatrain` exports."""
