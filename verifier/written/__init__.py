"""Reports in prose: their code blocks, the places that they cite, and how alike two of them are."""
