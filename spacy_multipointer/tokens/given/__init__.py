"""What a Doc already has and its parse must keep."""
