"""The rules that correct a map's first guesses, each from one kind of evidence."""
