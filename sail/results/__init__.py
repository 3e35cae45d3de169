"""What is done with turns: a result in Python, the formats of other tools, and the page for listening."""
