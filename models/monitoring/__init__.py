"""The statistics of a released model: whether its rows still resemble training's, and whether it is right."""
