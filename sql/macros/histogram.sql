{# The histogram that every search reads: for each open node, predictor and code, the sums of its members.
   A predictor goes by its `slot` in the packed words. Each scan groups by one whole number, which lets an engine
   add straight into an array. Where nodes differ in what they read, each joins to its own `candidates`;
   otherwise a cross join repeats the members, at half the cost. #}
{% import "macros/draws.sql" as draws %}

{% macro word(words, prefix, number) %}
{% if words | length == 1 %}{{ prefix }}{{ words[0] }}
{%- else %}CASE {{ number }}{% for word in words %} WHEN {{ word }} THEN {{ prefix }}{{ word }}{% endfor %} END
{%- endif %}
{% endmacro %}

{# The bits, among `count` packed words, of the predictor whose word, shift and mask are in the row `place`. #}
{% macro code_at(count, prefix, place) %}{{ d.bits(word(range(count), prefix, place ~ ".word"), place ~ ".shift", place ~ ".mask") }}{% endmacro %}

{# Unlike &, % tells an engine the code's range, and so invites an array, which only pays if it will be well filled. #}
{% macro code(word, shift, scan) %}
{% if scan.words | length > 1 %}{{ d.bits(word, shift, "c.mask") }}
{%- elif scan.coarseness %}
{% set step = 2 ** scan.coarseness %}
{{ d.shifted("(" ~ d.bits(word, shift, (scan.width - 1) * step - 1) ~ " + " ~ (step - 1) ~ ")", scan.coarseness) }} % {{ scan.width }}
{%- elif scan.is_dense %}{{ d.shifted(word, shift) }} % {{ scan.width }}
{%- else %}{{ d.bits(word, shift, scan.width - 1) }}
{%- endif %}
{% endmacro %}

{# With `windows`, the codes on each side of a node's window count as one. #}
{% macro histogram(members, nodes, places, scans, sums, mtry=none, mtry_seed=0, windows=none) %}
{% set by_node = mtry or windows %}
{% if by_node %}
{{ "unbounded_candidates" if windows else "candidates" }} AS (
{% set pairs %}
(SELECT t.node, p.predictor, p.slot, p.word, p.shift, p.mask
{%- if mtry %}, t.node_key, SIGN({{ code_at(scans[-1].words[-1] + 1, "t.varies", "p") }}) AS varies{% endif %}

 FROM {{ nodes }} AS t CROSS JOIN {{ places }} AS p WHERE t.is_open = 1)
{%- endset %}
{% if mtry %}
    SELECT node, predictor, slot, word, shift, mask
    FROM (
        SELECT
            node, predictor, slot, word, shift, mask, varies,
            ROW_NUMBER() OVER (PARTITION BY node ORDER BY mix4, predictor) AS turn,
            SUM(varies) OVER (PARTITION BY node ORDER BY mix4, predictor ROWS UNBOUNDED PRECEDING) AS varying_so_far
        FROM {{ draws.mixed(pairs, mtry_seed, "node_key", "predictor + 2") | indent(8) }} AS shuffled
    ) AS drawn
    -- If all that were drawn are constant in the node, the draw goes on to the first that isn't.
    WHERE varies = 1 AND (turn <= {{ mtry }} OR varying_so_far = 1)
{% else %}
    SELECT * FROM {{ pairs }} AS pairs
{% endif %}
),
{% if windows %}
candidates AS (
    SELECT c.*, COALESCE(w.low, 0) AS low, COALESCE(w.high, c.mask) AS high
    FROM unbounded_candidates AS c
    LEFT JOIN {{ windows }} AS w ON w.node = c.node AND w.predictor = c.predictor
),
{% endif %}
{% endif %}
histogram AS (
{% for scan in scans %}
    SELECT
        {{ d.quotient("cell", scan.size * scan.width) }} AS node,
        {{ scan.first }}{{ " + " ~ d.quotient("cell", scan.width) ~ " % " ~ scan.size if scan.size > 1 }} AS slot,
        cell % {{ scan.width }} AS code
{%- for sum in sums %}, {{ d.bigint("SUM(" ~ sum ~ ")") }} AS {{ sum }}{% endfor %}

    FROM (
{% if scan.is_single %}
        SELECT node * {{ scan.width }} + {{ code("word" ~ scan.words[0], scan.shift, scan) }} AS cell, {{ sums | join(", ") }}
        FROM {{ members }} AS m
{% else %}
{% set x = code(word(scan.words, "m.word", "c.word"), "c.shift", scan) %}
        SELECT
            (m.node * {{ scan.size }} + c.slot - {{ scan.first }}) * {{ scan.width }}
                + {{ "CASE WHEN " ~ x ~ " > c.high THEN c.high WHEN " ~ x ~ " >= c.low THEN " ~ x ~ " WHEN " ~ x ~ " > 0 THEN c.low ELSE 0 END" if windows else x }} AS cell,
            {{ sums | join(", ") }}
        FROM {{ members }} AS m
{% if by_node %}
        JOIN candidates AS c ON c.node = m.node
{% else %}
        JOIN (SELECT node FROM {{ nodes }} AS t WHERE is_open = 1) AS t ON t.node = m.node
        CROSS JOIN {{ places }} AS c
{% endif %}
        WHERE c.slot BETWEEN {{ scan.first }} AND {{ scan.first + scan.size - 1 }}
{% endif %}
    ) AS cells
    GROUP BY cell
    {{ "UNION ALL" if not loop.last }}
{% endfor %}
)
{%- endmacro %}
