"""The same scene in Bendbox, Arcade, LÖVE and bare pymunk."""
