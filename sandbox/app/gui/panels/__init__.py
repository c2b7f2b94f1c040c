"""The side panel and its pages: parameters, the level editor and the throw lab."""
