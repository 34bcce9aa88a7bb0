"""How far each tool, model and verifier can be trusted, from the decisions that people made."""
