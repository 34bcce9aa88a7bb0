"""Model passes. Every question that Proofdesk puts to a model goes through `runner.PassRunner`."""
