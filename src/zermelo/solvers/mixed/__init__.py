"""Best play where players may have to mix."""
