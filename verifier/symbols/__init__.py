"""The structure of source files, by tree-sitter: their functions, and what feeds a line."""
