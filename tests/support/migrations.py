"""Two shortcuts through migrations. Django takes far longer to work out their SQL than PostgreSQL takes to run it.

The tests of `proofdesk up` start processes of their own, which migrate without them.
"""

from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState

_migrate, _find_reload_model = MigrationExecutor.migrate, ProjectState._find_reload_model
_recorded = {}


def speed_up_migrations():
    MigrationExecutor.migrate = _migrate_or_replay
    ProjectState._find_reload_model = _models_to_rebuild


def _models_to_rebuild(state, app_label, model_name, delay=False):
    """Django sets `delay` for a change that touches no relation, such as an index, yet rebuilds all related models."""
    if not delay:
        return _find_reload_model(state, app_label, model_name)
    state.is_delayed = True
    return {(app_label, model_name)}


def _migrate_or_replay(executor, targets, plan=None, **options):
    """Every restore migrates an empty database. The first time, the SQL is recorded."""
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
