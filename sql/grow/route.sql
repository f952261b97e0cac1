{# Reads a level's members and the rules that split them. Leaves the next level's members.
   The first rule that knows a row's code sends it down a branch. If none does, it follows the heavier branch in
   `majority`, or else stays behind. With `sided`, rows keep their node, and their sums tell which branch they took. #}
{% import "macros/draws.sql" as draws %}
{% from "macros/histogram.sql" import code_at %}
WITH
{% for splits, routes, choice in rules %}
{% set k = loop.index %}
coded_{{ k }} AS (
    SELECT
        m.*, {{ "s.first_child, " if loop.first }}s.is_ordered AS is_ordered_{{ k }}, s.cut AS cut_{{ k }}, s.flipped AS flipped_{{ k }},
        {{ code_at(words | length, "m.word", "s") }} AS code_{{ k }}
    FROM {{ members if loop.first else "sent_" ~ loop.index0 }} AS m
    {{ "LEFT " if not loop.first }}JOIN {{ splits }} AS s ON s.node = m.node AND s.choice = {{ choice }}
),
sent_{{ k }} AS (
    SELECT
        m.*,
        CASE
{% if not loop.first %}
            WHEN branch_{{ k - 1 }} IS NOT NULL THEN branch_{{ k - 1 }}
{% endif %}
            WHEN is_ordered_{{ k }} = 0 OR code_{{ k }} = 0 THEN {{ "r.branch" if routes else "NULL" }}
            WHEN code_{{ k }} < cut_{{ k }} THEN flipped_{{ k }}
            ELSE 1 - flipped_{{ k }}
        END AS branch_{{ k }}
    FROM coded_{{ k }} AS m
{% if routes %}
    LEFT JOIN {{ routes }} AS r ON r.node = m.node AND r.code = code_{{ k }} AND r.choice = {{ choice }}
{% endif %}
),
{% endfor %}
sent AS (
{% if majority %}
    SELECT m.*, COALESCE(branch_{{ rules | length }}, CASE WHEN 2 * t.s1 > t.w THEN 1 WHEN 2 * t.s1 < t.w THEN 0 END) AS branch
    FROM sent_{{ rules | length }} AS m
    JOIN {{ majority }} AS t ON t.node = m.node
{% else %}
    SELECT m.*, branch_{{ rules | length }} AS branch FROM sent_{{ rules | length }} AS m
{% endif %}
)
SELECT
{% if sided %}
    node,
    CASE WHEN branch IS NULL THEN 0 ELSE n END AS n,
    CASE WHEN branch IS NULL THEN 0 ELSE {{ w }} END AS w,
    CASE WHEN branch = 1 THEN {{ w }} ELSE 0 END AS s1
{%- else %}
    first_child + branch AS node,
{% if "node_key" in carried %}
    (2 * node_key + branch + 1) % {{ draws.P }} AS node_key,
{% endif %}
{% if "depth" in carried %}
    depth + 1 AS depth,
{% endif %}
    {{ sums | join(", ") }}
{%- endif %}
{% for _ in words if keeps_words %}, word{{ loop.index0 }}{% endfor %}

{{ into }}
FROM sent
{% if not sided %}
WHERE branch IS NOT NULL
{{ "ORDER BY node" if sorts }}
{% endif %}
