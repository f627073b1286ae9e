"""What a rewrite may not do. Each module holds one named check."""
