"""The rules as algorithms see them."""
