{# The draw function: a pure function of (seed, a, b), the same on every engine and thread count.
   Inputs lie in 0..P-1, so no product overflows a BIGINT. #}
{% set P = 2147483647 %}

{# The rows of `rows`, with mix4: a number in 0..P-1 that looks random. #}
{% macro mixed(rows, seed, a, b) %}
(SELECT *, (mix3 * mix3 + mix2) % {{ P }} AS mix4 FROM
    (SELECT *, (mix2 * mix2 + mix1 + {{ seed * 223606798 % P }}) % {{ P }} AS mix3 FROM
        (SELECT *, (mix1 * mix1 + {{ d.bigint(a) }} * 161803399) % {{ P }} AS mix2 FROM
            (SELECT *, ({{ d.bigint(b) }} * 314159265 + {{ d.bigint(a) }} * 271828183 + {{ (seed * 141421356 + 173205081) % P }}) % {{ P }} AS mix1
             FROM {{ rows | indent(12) }} AS unmixed {{ d.fence }}) AS m1 {{ d.fence }}) AS m2 {{ d.fence }}) AS m3)
{%- endmacro %}

{# A cheaper shuffle of `b` for each key, which is enough to break ties. #}
{% macro tie_order(key, b) %}
{% set turn = "((" ~ key ~ " * 314159265 + " ~ b ~ " * " ~ d.bigint(271828183) ~ ") % " ~ P ~ ")" %}
{{ turn }} * {{ turn }} % {{ P }}
{%- endmacro %}

{# On mixed rows: a number from 1 to n. #}
{% macro digit(n) %}(mix4 * {{ P }} + mix3) % {{ n }} + 1{% endmacro %}
