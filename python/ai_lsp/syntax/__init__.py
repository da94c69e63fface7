"""What tree-sitter can tell about unfinished code. It knows no types."""
