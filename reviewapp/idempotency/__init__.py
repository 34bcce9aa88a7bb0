"""A post that is sent twice, as after a double click or a lost reply, acts once and is answered as it was first."""
