{# Reads a level's members and nodes. Leaves each way to cut a node in two, with its gain.
   A predictor's codes are put in one or more orders, and a cut follows each code: numbers by value, with missing
   values first and then last; levels by their mean, by one class's share, or as each subset and the rest.
   Where the scans are coarse, it also leaves the most that a cut inside each bin could gain. #}
{% import "macros/criteria.sql" as criteria %}
{% from "macros/histogram.sql" import histogram %}
{# Sorting takes most of the time, so one narrow number, `part`, stands for the node, the predictor and the order. #}
{% set in_order = "PARTITION BY part ORDER BY " ~ ("sort_key, " if needs_sort_key else "") ~ "code" %}
{% macro keys(predictor, ordering, is_ordered) %}
{% set part = "((b.node * " ~ predictors ~ " + " ~ predictor ~ ") * " ~ most_orderings ~ " + " ~ ordering ~ ") * 2 + " ~ is_ordered %}
{{ d.narrow(part, [node_count * predictors * most_orderings * 2, 2 ** 31] | max) }} AS part, {{ d.narrow("b.code", scans | map(attribute="width") | max) }} AS code
{%- endmacro %}
{% set coarse = scans | selectattr("coarseness") | list %}
{% set counted = sums + ["q"] if coarse and criterion.kind == "squares" else sums %}
{% set s_left = criterion.sums | map("replace", "s", "left_s") | list %}
{% set s_right = criterion.sums | map("replace", "s", "right_s") | list %}
{# Only in a search for surrogates may a level's members all count for nothing. #}
{% set level_tests = (["b.n > 0"] if criterion.kind == "agreement" else [])
    + (["b.levels > " ~ most_subset_levels] if most_subset_levels else [])
    + (["b.slot >= " ~ coarse | sum("size")] if coarse else []) %}
WITH
{{ histogram(members, nodes, places, scans, counted, mtry, mtry_seed, windows) }},
bins AS (
    SELECT
        h.*
{%- if most_subset_levels %},
        COUNT(*) OVER (PARTITION BY h.node, h.slot) AS levels,
        ROW_NUMBER() OVER (PARTITION BY h.node, h.slot ORDER BY h.code) - 1 AS level_rank
{%- endif %}

    FROM histogram AS h
    WHERE {{ "h.node IN (SELECT node FROM " ~ nodes ~ " AS t WHERE is_open = 1)" if scans[0].is_single else "1 = 1" }}{{ " AND h.code > 0" if skips_missing }}
),
ordered AS (
    SELECT
        {{ keys("o.predictor", "o.ordering", "o.is_ordered") }}, {{ counted | join(", ") }}
{%- if needs_sort_key %},
        CASE
            WHEN o.is_ordered = 1 THEN CASE WHEN b.code = 0 THEN o.ordering ELSE 0 END
{% for s in criterion.sums[1:] %}
            WHEN o.ordering = {{ loop.index }} THEN {{ d.double(s) }} / {{ w }}
{% endfor %}
{% if criterion.sums | length > 1 %}
            WHEN o.ordering = {{ criterion.sums | length }} THEN {{ d.double(criterion.sums | join(" + ")) }} / {{ w }}
{% endif %}
            ELSE {{ d.double("s1") }} / {{ w }}
        END AS sort_key
{%- endif %}

    FROM bins AS b
    JOIN {{ orderings }} AS o ON o.slot = b.slot
    WHERE o.is_ordered = 1 OR ({{ level_tests | join(" AND ") or "1 = 1" }})
{% if most_subset_levels %}
    UNION ALL
    SELECT {{ keys("p.predictor", "s.subset", 0) }}, {{ sums | join(", ") }}, {{ d.bits("s.subset", "b.level_rank", 1) }}
    FROM bins AS b
    JOIN {{ places }} AS p ON p.slot = b.slot AND p.is_ordered = 0
    JOIN {{ subsets }} AS s ON s.levels = b.levels
{% endif %}
),
running AS (
    SELECT
        {{ d.quotient("part", 2 * most_orderings * predictors) }} AS node,
        {{ d.quotient("part", 2 * most_orderings) }} % {{ predictors }} AS predictor,
        {{ d.quotient("part", 2) }} % {{ most_orderings }} AS ordering,
        part % 2 AS is_ordered,
        code,
        LEAD(code) OVER ({{ in_order }}) AS next_code
{%- for sum in counted if coarse %}, {{ sum }} AS own_{{ sum }}{% endfor %}
{%- for sum in sums %},
        {{ d.bigint("SUM(" ~ sum ~ ") OVER (" ~ in_order ~ " ROWS UNBOUNDED PRECEDING)") }} AS {{ sum }}_so_far
{%- if skips_missing %},
        {{ d.bigint("SUM(" ~ sum ~ ") OVER (PARTITION BY part)") }} AS {{ sum }}
{%- endif %}
{% endfor %}

    FROM ordered
),
sides AS (
    SELECT
        r.node, predictor, ordering, is_ordered, code, next_code, n_so_far AS left_n, n - n_so_far AS right_n
{%- for sum in counted if coarse %}, own_{{ sum }}{% endfor %}
{%- for sum in [w] + criterion.sums %},
{% if coarse %}
        {{ d.double(sum ~ "_so_far - own_" ~ sum) }} AS before_{{ "w" if loop.first else sum }}, {{ d.double("own_" ~ sum) }} AS in_{{ "w" if loop.first else sum }},
{% endif %}
        {{ d.double(sum ~ "_so_far") }} AS left_{{ "w" if loop.first else sum }}, {{ d.double(sum ~ " - " ~ sum ~ "_so_far") }} AS right_{{ "w" if loop.first else sum }}
{%- endfor %}

    FROM running AS r
{% if not skips_missing %}
    JOIN {{ nodes }} AS t ON t.node = r.node
{% endif %}
)
SELECT
    node, predictor, ordering, code, next_code, left_n,
{% if coarse %}
{% set s_before = criterion.sums | map("replace", "s", "before_s") | list %}
{% set s_in = criterion.sums | map("replace", "s", "in_s") | list %}
    {{ criteria.most_gain(criterion, ["before_w", "in_w", "right_w"], [s_before, s_in, s_right]) | indent(4) }} AS most_gain,
{% endif %}
{% if criterion.kind == "agreement" %}
    CASE WHEN {{ criteria.lean("left_w", s_left, "right_w", s_right) }} > 0 THEN 1 ELSE 0 END AS flipped,
    (left_n + right_n) * (1 - {{ criteria.gain(criterion, "left_w", s_left, "right_w", s_right) }} / NULLIF(left_w + right_w, 0)) AS disagreeing,
    -- rpart asks something else of a surrogate by levels; see the next step.
    CASE WHEN is_ordered = 0 AND right_n > 0 OR
{% else %}
    CASE WHEN
{% endif %}
        left_n >= {{ min_leaf }} AND right_n >= {{ min_leaf }} AND (is_ordered = 0 OR next_code > 0)
         THEN {{ criteria.gain(criterion, "left_w", s_left, "right_w", s_right) }}
    END AS gain
{{ into }}
FROM sides
{% if min_leaf > 1 and not coarse %}
-- The place of a level or a missing value is needed even where no cut may follow it.
WHERE is_ordered = 0 OR code = 0 OR (left_n >= {{ min_leaf }} AND right_n >= {{ min_leaf }})
{% endif %}
