"""Every engine gives the same bags, trees and figures as the embedded DuckDB."""

import json

import numpy as np
import pandas as pd
import pytest
from engine_cases import CASES, comparisons, with_line
from sqlalchemy import make_url
from tables import friedman, mixed_table, odd_table

import sqlforest as sf


def assert_close(found, expected):
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        found, expected = list(found.values()), list(expected.values())
    if isinstance(expected, list):
        assert len(found) == len(expected)
        for one, other in zip(found, expected, strict=True):
            assert_close(one, other)
    else:
        assert found == (pytest.approx(expected, rel=1e-9, abs=1e-12) if isinstance(expected, float) else expected)


def assert_same(found, expected, *keys):
    for key in keys:
        assert_close(found.to_dict().get(key), expected.to_dict().get(key))


def assert_same_rows(found, expected):
    found = found.sort_values("line", ignore_index=True)
    assert list(found.columns) == list(expected.columns)
    outputs = expected.filter(regex="^(prediction|probability_)").columns
    pd.testing.assert_frame_equal(found[outputs], expected[outputs], check_dtype=False, rtol=1e-9)


@pytest.mark.parametrize(("table", "options"), comparisons().values(), ids=comparisons())
def test_compare(server, table, options):
    name = server.load(table.sample(frac=1, random_state=0))
    expected, found = sf.compare(table, "y", **options), sf.compare(name, "y", **options, **server.options)
    assert_same(found, expected, "rows", "nodes", "samples", "cross_validation", "verdict")
    for sample in ("training", "holdout"):
        rows = [result.comparison.samples[sample].rows for result in (found, expected)]
        assert [line[0:2] for line in rows[0].values] == [line[0:2] for line in rows[1].values]
    assert server.tables() == [name.rpartition(".")[2]]


def test_both_modes_number_a_table_without_a_key_alike(server):
    name = server.load(odd_table(1)[["group", "Sale Price", "y"]].assign(y=lambda t: t["y"].round().astype(int)))
    inside, streamed = sf.compare(name, "y", **server.options), sf.compare(name, "y", db=server.url)
    assert_same(inside, streamed, "rows", "nodes", "samples")
    assert inside.holdout["group"].tolist() == streamed.holdout["group"].tolist()


@pytest.mark.parametrize(("model", "table", "options"), CASES.values(), ids=CASES)
def test_fit_score_and_export(server, model, table, options):
    # Trino keeps every name in lower case.
    table = table.rename(columns=str.lower) if server.dialect == "trino" else table
    name = server.load(table)
    expected, found = sf.fit(table, "y", model, **options), sf.fit(name, "y", model, **options, **server.options)
    assert_same(found, expected, "nodes", "cptable", "oob", "curve", "importance")
    assert found.fitted.nodes.predictor.tolist() == expected.fitted.nodes.predictor.tolist()
    np.testing.assert_array_equal(found.fitted.nodes.threshold, expected.fitted.nodes.threshold)

    scored = expected.predict(table)
    found.predict(name, into=server.table("scored"), **server.options)
    assert_same_rows(server.query(f"SELECT * FROM {server.table('scored')}"), scored)
    assert_same_rows(server.query(found.to_sql(server.dialect, table=name)), scored)
    assert_close(found.evaluate(name, **server.options), expected.evaluate(table))


@pytest.mark.parametrize(
    ("model", "options"), [("forest", {"trees": 2, "max_depth": 4}), ("boost", {"trees": 1, "max_depth": 2})]
)
def test_the_short_cuts_for_large_tables(server, everything_is_large, model, options):
    table = with_line(mixed_table(1, 7_500, missing=0.1))
    name = server.load(table)
    expected, found = sf.fit(table, "y", model, **options), sf.fit(name, "y", model, **options, **server.options)
    assert any("seeded sample" in note for note in found.summary().run.notes)
    assert_same(found, expected, "oob", "curve", "importance")
    np.testing.assert_array_equal(found.fitted.nodes.threshold, expected.fitted.nodes.threshold)


@pytest.mark.parametrize("classes", [0, 3])
def test_the_search_that_first_rules_cuts_out(server, monkeypatch, classes):
    monkeypatch.setattr("sqlforest.models.learning.MOST_ROWS_WITHOUT_NARROWING", 0)
    table = with_line(mixed_table(1, 450, missing=0.1, classes=classes))
    name, options = server.load(table), {"folds": 0, "max_depth": 1}
    expected, found = sf.fit(table, "y", **options), sf.fit(name, "y", **options, **server.options)
    assert "grow/windows" in [statement.step for statement in found.fitted.run.statements]
    assert_same(found, expected, "nodes", "cptable", "importance")


def test_scoring_by_a_join_for_each_level(server, monkeypatch):
    table = with_line(mixed_table(1, 200, missing=0.1))
    name, options = server.load(table), {"trees": 2, "max_depth": 3}
    expected = sf.fit(table, "y", "bagging", **options)
    figures = expected.evaluate(table)
    monkeypatch.setattr("sqlforest.tree.scoring.prefers_case", lambda *_: False)
    found = sf.fit(name, "y", "bagging", **options, **server.options)
    assert "score/descend" in [statement.step for statement in found.fitted.run.statements]
    assert_same(found, expected, "oob", "curve")
    assert_close(found.evaluate(name, **server.options), figures)


def test_a_model_too_long_for_one_expression_on_trino(server):
    table = with_line(friedman(1, 600))
    name, model = server.load(table), sf.fit(table, "y", "forest", trees=50, max_depth=4)
    scored = model.predict(table)
    assert_same_rows(server.query(model.to_sql(server.dialect, table=name)), scored)
    model.predict(name, into=server.table("scored"), **server.options)
    assert_same_rows(server.query(f"SELECT * FROM {server.table('scored')}"), scored)


def test_into_refuses_a_table_that_exists_and_a_failure_leaves_it_whole(server):
    table = with_line(mixed_table(2, 60))
    name, model, into = server.load(table), sf.fit(table, "y", folds=0), server.table("scored")
    model.predict(name, into=into, **server.options)
    with pytest.raises(sf.InputError, match="--replace"):
        model.predict(name, into=into, **server.options)
    with pytest.raises(sf.InputError, match="no column"):
        model.predict(server.load(table[["line"]]), into=into, replace=True, **server.options)
    assert len(server.query(f"SELECT * FROM {server.table('scored')}")) == 60


def test_kept_tables_and_outputs_without_a_password(server, tmp_path):
    table = with_line(mixed_table(3, 80))
    name = server.load(table)
    result = sf.compare(name, "y", keep=server.schema or "main", structure="shape,size", **server.options)
    nodes = server.query(f"SELECT * FROM {server.table('nodes')} ORDER BY node")
    assert nodes["node_rule"].tolist() == result.nodes["rule"].tolist()
    sf.fit(name, "y", folds=0, max_depth=1, out=tmp_path / "m.json", **server.options)
    printed = repr(result.comparison) + json.dumps(result.to_dict()) + (tmp_path / "m.json").read_text()
    assert (make_url(server.url).password or "no password") not in printed


@pytest.mark.parametrize("case", ["searched", "published", "odd text"])
def test_the_script_gives_the_figures_of_compare(server, case):
    table, options = comparisons()[case]
    options = {key: value for key, value in options.items() if key != "sheet_rows"}
    name = server.load(table)
    expected = sf.compare(name, "y", db=server.url, **options)
    nodes, figures = server.run_script(
        sf.script(name, "y", db=server.url, dialect=server.dialect, table=name, **options)
    )
    columns = ["dtr_n", "dtr_mean", "br_n", "br_mean"]
    np.testing.assert_allclose(nodes[columns].astype(float), expected.nodes[columns], rtol=1e-9)
    columns = ["n", "rmse", "mae", "r2", "cv", "fit_r2_1", "fit_r2_2", "fit_r2_3"]
    np.testing.assert_allclose(figures[columns].astype(float), expected.metrics[columns], rtol=1e-9)
    assert server.tables() == [name.rpartition(".")[2]]
