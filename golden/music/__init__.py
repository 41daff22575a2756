"""The Takagi-Sugeno network, its learning rules, and what it hears of speech and music."""
