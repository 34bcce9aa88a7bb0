"""One model proposes a severity, a deadline and a fix; code checks it; a second model ratifies or rejects it."""
