from findings.db.bulk import run_named_sql, run_sql

AWKWARD = "100% 'quoted' $1 %s %(name)s \\"


def test_text_stays_text_as_a_named_and_as_a_positional_value(db):
    assert run_named_sql("SELECT %(a)s::text, %(b)s::text, %(a)s::text", {"a": AWKWARD, "b": ""}) == [
        (AWKWARD, "", AWKWARD)
    ]
    assert run_sql("SELECT %s", AWKWARD) == [(AWKWARD,)]
