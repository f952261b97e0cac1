{# Reads a level's cuts. Leaves each node's best, as choice 0, and the next best predictors' if more are wanted.
   Gains within 1e-10 tie, and a tie goes to the first predictor and then the lowest threshold. With
   `shuffles_ties` each node has its own seeded order of predictors, or a forest would favour the first columns. #}
{% import "macros/draws.sql" as draws %}
{% import "macros/criteria.sql" as criteria %}
{% set by_predictor = choices > 1 or primary %}
{% set doubles = [] %}
{% for s in criterion.sums %}{% set _ = doubles.append(d.double("t." ~ s)) %}{% endfor %}
WITH
best AS (
    SELECT node, {{ "predictor, " if by_predictor }}MAX(gain) AS gain
    FROM {{ cuts }} AS c
    GROUP BY node{{ ", predictor" if by_predictor }}
),
tied AS (
    SELECT
        c.*,{{ " p.is_ordered," if primary }}
        MAX(c.gain) OVER (PARTITION BY c.node) AS best_gain,
        ROW_NUMBER() OVER (
            PARTITION BY c.node{{ ", c.predictor" if by_predictor }}
{% if primary %}
            -- A level that favours neither branch goes with the larger one.
            ORDER BY CASE WHEN p.is_ordered = 0 AND 2 * t.s1 < t.{{ w }} THEN -c.left_n ELSE c.left_n END, c.code
{% else %}
            ORDER BY {{ draws.tie_order("t.node_key", "c.predictor") ~ ", " if shuffles_ties }}c.predictor, c.ordering, c.left_n
{% endif %}
        ) AS tie
    FROM {{ cuts }} AS c
    JOIN best AS b ON b.node = c.node{{ " AND b.predictor = c.predictor" if by_predictor }}
    JOIN {{ nodes }} AS t ON t.node = c.node
{% if primary %}
    JOIN {{ places }} AS p ON p.predictor = c.predictor
    JOIN {{ primary }} AS s ON s.node = c.node AND s.choice = 0 AND s.predictor <> c.predictor
{% endif %}
    WHERE c.gain >= b.gain * (1 - 1e-10)
      AND b.gain > {{ criteria.least_gain(criterion, d.double("t.n"), d.double("t." ~ w), doubles) }}
),
chosen AS (
    SELECT
        tied.*,
{% if by_predictor %}
        ROW_NUMBER() OVER (
            PARTITION BY node
            ORDER BY CASE WHEN gain >= best_gain * (1 - 1e-10) THEN best_gain ELSE gain END DESC, predictor
        ) - 1 AS choice
{% else %}
        0 AS choice
{% endif %}
    FROM tied
    WHERE tie = 1
{% if primary %}
      -- As in rpart, a surrogate by levels must disagree with the split on at least two rows.
      AND (is_ordered = 1 OR disagreeing > 1.5)
{% endif %}
)
SELECT
    c.node, c.choice, c.predictor, c.ordering, c.left_n, c.gain, {{ "c.flipped" if primary else "0 AS flipped" }},
    2 * DENSE_RANK() OVER (ORDER BY c.node) - 2 AS first_child,
    p.is_ordered, p.word, p.shift, p.mask,
    c.code, c.next_code, {{ d.bigint("c.code") }} + 1 AS cut
{%- if bins %}, COALESCE(below.x, 0) AS low, COALESCE(above.x, 0) AS high{% endif %}

{{ into }}
FROM chosen AS c
JOIN {{ places }} AS p ON p.predictor = c.predictor
{% if bins %}
{% for side, code in (("below", "code"), ("above", "next_code")) %}
LEFT JOIN (SELECT * FROM {{ bins }} AS b WHERE code IN (SELECT {{ code }} FROM chosen)) AS {{ side }}
    ON {{ side }}.predictor = c.predictor AND {{ side }}.code = c.{{ code }}
{% endfor %}
{% endif %}
WHERE c.choice < {{ choices }}
