"""What `docs.make_pictures` draws."""
