"""A secret that was purged, or that a scan reported, is stored nowhere but under a digest."""

from django.apps import apps

from findings.masking.stored_text import is_frozen
from tests.guarantees.database import is_stored
from tests.guarantees.guarantee import Guarantee


class NoSecretKept(Guarantee):
    def __init__(self, world):
        super().__init__(world)
        self.tables = {
            each._meta.db_table for each in apps.get_app_config("findings").get_models() if not is_frozen(each)
        }

    def check(self):
        tables = self.tables if self.world.masks_changed else self.tables & self.world.written
        for secret in self.world.purged:
            if is_stored(secret, tables):
                raise AssertionError(f"{secret} is stored in {[each for each in tables if is_stored(secret, [each])]}")
