"""The lexer, and helpers for trees of unfinished code. Each language brings its own tables."""
