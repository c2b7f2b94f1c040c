"""The definitions of what a level contains: objects, groups, tiles, art and props."""
