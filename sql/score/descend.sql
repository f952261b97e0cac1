{# Reads where rows stand in some trees, and one depth of the node table. Leaves where they stand a level down.
   A row that has come to rest at node k stands at -1 - k. With `words`, its predictors are read from their packed codes. #}
{% from "macros/histogram.sql" import code_at %}
WITH looked AS (
    SELECT
        p.row_id_pt, n.node, n.first_child, n.is_ordered, n.threshold, n.otherwise,
{% if words %}
        {{ d.double("NULLIF(" ~ code_at(words | length, "r.word", "n") ~ ", CASE WHEN n.is_ordered = 0 THEN -1 ELSE 0 END)") }} AS x
{% elif predictors %}
        CASE n.predictor{% for predictor in predictors %} WHEN {{ predictor }} THEN {{ d.double("r.x" ~ predictor) }}{% endfor %} END AS x
{% else %}
        {{ d.double("NULL") }} AS x
{% endif %}
    FROM {{ positions }} AS p
    JOIN {{ nodes }} AS n ON n.node = p.node AND n.depth = {{ depth }}
    JOIN {{ rows }} AS r ON r.row_id_pt = p.row_id_pt
)
SELECT
    l.row_id_pt,
    CASE
        WHEN x IS NULL OR is_ordered = 0 THEN {{ "COALESCE(v.child, otherwise)" if routes else "otherwise" }}
        WHEN x < threshold AND is_ordered = 1 THEN first_child
        ELSE first_child + 1
    END AS node
{{ into }}
FROM looked AS l
{% if routes %}
LEFT JOIN {{ routes }} AS v ON v.node = l.node AND v.code = l.x AND v.depth = {{ depth }}
{% endif %}
