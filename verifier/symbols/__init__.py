"""The structure of source files, by tree-sitter: their functions, who names them, and what feeds a line."""
