"""A bot that looks for a way to win a world, with a player's own actions."""

from boxdream.agents.bot.search import Finding, find_walkthrough

__all__ = ["Finding", "find_walkthrough"]
