"""One folder for each feature, with its views, forms, presenters and template tags.

Views are thin, and forms only read what a browser sent: the rules are in the actions that they call. Presenters turn
the ledger's values into what templates show.
"""
