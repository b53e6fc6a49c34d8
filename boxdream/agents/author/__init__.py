"""A language model as a world's author: it writes or changes the rules, and the bot proves them."""
