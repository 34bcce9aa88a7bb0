class Guarantee:
    """Watches one project. Each hook may assert, with a message that says what went wrong."""

    def __init__(self, world):
        self.world = world

    def opened(self, form):
        """A person has opened a page and filled in this form."""

    def sending(self, form):
        pass

    def sent(self, form, response):
        pass

    def resent(self, form, first, second):
        """The same form was sent again, as after a double click or a lost reply."""

    def exported(self, query, text):
        """A member has downloaded an export."""

    def check(self):
        """After every step. `world.accepted`, `world.scan` and `world.written` say what the step was."""
