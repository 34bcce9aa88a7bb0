"""An operator's and an owner's tools: the audit, purges and the reporting role."""
