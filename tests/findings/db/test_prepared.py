from django.contrib.auth.models import User
from django.db.models import TextField

from findings.db.bulk import run_sql
from findings.db.prepared import Prepared, Slot, fetch_prepared, literal
from findings.models import Membership

AWKWARD = "100% 'quoted' $1 %s %(name)s \\"


def test_each_run_gives_fresh_objects_for_its_own_values_from_one_plan(cast):
    query = Prepared(
        lambda: Membership.objects.filter(role=Slot("role", TextField())).select_related("user").order_by("id")
    )
    assert [each.user.username for each in query(role="reviewer")] == ["reviewer", "colleague"]
    User.objects.filter(username="viewer").update(username="renamed")
    assert [[each.user.username for each in query(role=role)] for role in ("viewer", AWKWARD)] == [["renamed"], []]
    assert run_sql("SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE %s", '%"role" = ($1::text)%') == [
        (1,)
    ]


def test_text_stays_text_as_a_value_and_when_it_is_written_in(db):
    assert fetch_prepared("SELECT %(a)s::text, %(b)s::text, %(a)s::text", {"a": AWKWARD, "b": ""}) == [
        (AWKWARD, "", AWKWARD)
    ]
    assert fetch_prepared(literal("SELECT %s", [AWKWARD])) == [(AWKWARD,)]
