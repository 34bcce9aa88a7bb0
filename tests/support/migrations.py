"""Runs each set of migrations on an empty database once for each test process, and after that replays its SQL.

Every restore makes the tables anew, and Django takes far longer to work out that SQL than PostgreSQL takes to run it.
"""

from django.db.migrations.executor import MigrationExecutor

_migrate = MigrationExecutor.migrate
_recorded = {}


def migrate_or_replay(executor, targets, plan=None, **options):
    plan = executor.migration_plan(targets) if plan is None else plan
    if executor.loader.applied_migrations:
        return _migrate(executor, targets, plan, **options)
    names = frozenset((migration.app_label, migration.name) for migration, _ in plan)
    if names in _recorded:
        with executor.connection.cursor() as cursor:
            for sql, parameters in _recorded[names]:
                cursor.execute(sql, parameters)
        return executor.loader.project_state(targets)

    statements = []

    def record(execute, sql, parameters, many, context):
        if not sql.lstrip().startswith(("SAVEPOINT", "RELEASE")):
            statements.extend((sql, each) for each in (parameters if many else [parameters]))
        return execute(sql, parameters, many, context)

    with executor.connection.execute_wrapper(record):
        state = _migrate(executor, targets, plan, **options)
    _recorded[names] = statements
    return state
