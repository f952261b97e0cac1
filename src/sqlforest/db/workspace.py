"""The one place where steps run. It renders a step, runs it, logs it and drops what it made."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from sqlforest.db import templates
from sqlforest.db.catalog import Listed
from sqlforest.db.dialect import Dialect
from sqlforest.db.failures import first_line
from sqlforest.db.names import new_run, work_name
from sqlforest.db.session import Session
from sqlforest.errors import DatabaseError, InputError, SqlforestError

Arrays = dict[str, NDArray[Any]]

# Above this, handing DuckDB an Arrow table beats parsing a VALUES list, import time included.
MOST_ROWS_AS_VALUES = 300


class Workspace(Session):
    """A connection, and the work tables that this run has made on it.

    Tables and views go by the SQL that names them, which templates take as it stands.
    """

    def __init__(self, connection: Connection, dialect: Dialect, schema: str | None, scratch: Path) -> None:
        super().__init__(connection, dialect)
        self.schema = schema
        """The work schema as quoted SQL; None is the connection's default."""
        self.scratch = scratch
        """A private folder that is removed when the workspace closes."""
        self.d = templates.spellings(dialect)
        self.run = new_run()
        self.writable_catalog: str | None = None
        """The name under which the user's DuckDB file is attached, if this run may write to it."""
        self.inputs: set[Listed] = set()
        """The user's tables that this run reads, and so must not replace."""
        self._numbers = itertools.count(1)
        self._made: dict[str, str] = {}
        self._outside: list[set[str]] = []
        self._plans_as_written = False

    @property
    def duckdb(self) -> Any:
        """The embedded engine's own connection, for handing it arrays and frames."""
        return self.connection.connection.driver_connection

    def execute(self, sql: str, step: str = "") -> None:
        if self.dialect.embedded and sql.strip():
            # The SQLAlchemy driver would lex the statement in Python, which can take as long as running it.
            self.call(lambda: self.duckdb.execute(sql).fetchall(), sql, step)
        else:
            super().execute(sql, step)

    def subquery(self, template: str, /, **context: Any) -> str:
        """A step that can stand wherever a table can. Its template has no WITH, which T-SQL can't nest."""
        return f"(\n{self.render(template, **context)}\n)"

    def create(self, label: str, template: str, /, **context: Any) -> str:
        """Run a step, and return the table that it leaves."""
        table = self._claim(label, "TABLE")
        self.execute(templates.render_create(self.dialect, table, template, **context), template)
        if follow_up := self.d.after_create(table).strip():
            self.execute(follow_up)
        return table

    def view(self, label: str, template: str, /, **context: Any) -> str:
        view = self._claim(label, "VIEW")
        self.execute(f"CREATE VIEW {view} AS\n{self.render(template, **context)}", template)
        return view

    def fetch(self, template: str, /, **context: Any) -> list[dict[str, Any]]:
        """The rows of a model-sized result."""
        names, rows = self.query(self.render(template, **context), template)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def fetch_one(self, template: str, /, **context: Any) -> dict[str, Any]:
        return self.fetch(template, **context)[0]

    def arrays(self, table: str) -> Arrays:
        """A model-sized table of numbers, with no NULLs, by column."""
        sql = f"SELECT * FROM {table} AS whole"
        if self.dialect.embedded:
            return self.call(lambda: dict(self.duckdb.execute(sql).fetchnumpy()), sql)
        names, rows = self.query(sql)
        return {name: np.array([row[i] for row in rows], None if rows else np.int64) for i, name in enumerate(names)}

    def upload(self, label: str, columns: Mapping[str, Any]) -> str:
        """Make a model-sized table from arrays of whole numbers, floats or text."""
        arrays = {name: np.asarray(values) for name, values in columns.items()}
        size = len(next(iter(arrays.values())))
        if self.dialect.embedded and size > MOST_ROWS_AS_VALUES:
            self.duckdb.register("uploaded", _arrow_table(arrays))
            try:
                return self.create(label, "prepare/copy", rows="uploaded")
            finally:
                self.duckdb.unregister("uploaded")
        step = self.dialect.insert_rows
        table = self.create(label, "prepare/copy", rows=self.values({n: a[:step] for n, a in arrays.items()}))
        for start in range(step, size, step):
            part = self.values({name: array[start : start + step] for name, array in arrays.items()})
            self.execute(f"INSERT INTO {table} SELECT * FROM {part} AS part")
        return table

    def values(self, columns: Mapping[str, Any]) -> str:
        """A few rows, written out as a subquery."""
        return values_subquery(self.dialect, columns)

    def drop(self, *tables: str) -> None:
        """Drop those of the tables that this workspace made. Any other is left alone."""
        for table in tables:
            if table in self._made:
                self.execute(f"DROP {self._made[table]} IF EXISTS {table}")
                del self._made[table]

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Drop, at the end of the block, all that was made in it."""
        self._outside.append(set(self._made))
        try:
            yield
        finally:
            outside = self._outside.pop()
        self.drop(*[table for table in reversed(self._made) if table not in outside])

    @contextmanager
    def planning_as_written(self) -> Iterator[None]:
        """In the block, each join streams its left side past its right. Users' own queries need the planner."""
        is_outermost = self.dialect.embedded and not self._plans_as_written
        if is_outermost:
            self._plan(as_written=True)
        yield
        if is_outermost:
            self._plan(as_written=False)

    def _plan(self, as_written: bool) -> None:
        self.execute(self.render("prepare/planning", as_written=as_written))
        self._plans_as_written = as_written

    def outlast_scope(self, table: str) -> str:
        """Hand a table on to the enclosing scope."""
        self._outside[-1].add(table)
        return table

    def drop_all(self, session: Session | None = None) -> None:
        """Drop all that this workspace made, through another session if its own is lost."""
        for table, kind in reversed(list(self._made.items())):
            (session or self).execute(f"DROP {kind} IF EXISTS {table}")
            del self._made[table]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            self.execute("BEGIN TRANSACTION")
            yield
            self.execute("COMMIT")
        except BaseException:
            with suppress(SqlforestError):
                self.execute("ROLLBACK")
            raise

    def check_can_create(self, schema: str | None, advice: str) -> None:
        table = _qualified(schema, self.claim_name("probe", schema))
        try:
            self.execute(self.admin.copy_table(table, "(SELECT 1 AS one)"))
        except DatabaseError as error:
            del self._made[table]
            where = f"the schema {schema}" if schema else "the default schema"
            raise InputError(f"Can't create tables in {where}: {first_line(error.reason)} {advice}") from None
        self.drop(table)

    def claim_name(self, label: str, schema: str | None, kind: str = "TABLE") -> str:
        """A new name in a quoted schema. It is claimed first, so that an interrupted CREATE is cleaned up too."""
        number = next(self._numbers)
        private = self.dialect.embedded and schema == self.schema
        name = f"{label}_{number}" if private else work_name(self.run, label, number)
        self._made[_qualified(schema, name)] = kind
        return name

    def _claim(self, label: str, kind: str) -> str:
        return _qualified(self.schema, self.claim_name(label, self.schema, kind))


def _qualified(schema: str | None, name: str) -> str:
    return f"{schema}.{name}" if schema else name


def values_subquery(dialect: Dialect, columns: Mapping[str, Any]) -> str:
    literals, types = [], {}
    for name, values in columns.items():
        array = np.asarray(values)
        quote: Any = {"f": dialect.quote_float, "i": str}.get(array.dtype.kind, dialect.quote_text)
        types[name] = {"f": "double", "i": "bigint"}.get(array.dtype.kind, "text")
        literals.append([quote(value) for value in array.tolist()])
    return templates.render(dialect, "prepare/values", types=types, rows=list(zip(*literals, strict=True)))


def _arrow_table(arrays: Arrays) -> Any:
    import pyarrow as pa

    def column(array: NDArray[Any]) -> Any:
        if array.dtype.kind not in "fi":
            return pa.array(array.tolist(), pa.string())
        # pa.array would import pandas, which takes longer than most fits.
        buffer = pa.py_buffer(np.ascontiguousarray(array))
        return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, buffer])

    return pa.Table.from_arrays([column(array) for array in arrays.values()], list(arrays))
