"""Works out what setting a run aside brings back. The form shows that, and the action stores it."""
