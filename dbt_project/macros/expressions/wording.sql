{#- The register's id that is most like a mistyped one, as the end of a sentence. -#}
{% macro nearest_conveyor(id) -%}
    coalesce((
        select format(
            ' The nearest id there is {}.',
            arg_min(known.conveyor_id, (
                {{ bare_id('known.conveyor_id') }} != {{ bare_id(id) }},
                damerau_levenshtein(known.conveyor_key, upper({{ id }})),
                known.conveyor_id
            ))
        )
        from {{ ref('stg_conveyors') }} as known
    ), '')
{%- endmacro %}

{#- An id without its punctuation and leading zeros, so that CV-1 is like CV01. -#}
{% macro bare_id(id) -%}
    regexp_replace({{ letters_and_digits(id) }}, '(\D)0+', '\1', 'g')
{%- endmacro %}

{% macro letters_and_digits(text) -%}
    regexp_replace(upper({{ text }}), '[^\pL\pN]', '', 'g')
{%- endmacro %}

{% macro location(sheet, line, cell='null') -%}
    concat_ws(', ', 'sheet ' || {{ sheet }}, coalesce('cell ' || {{ cell }}, 'line ' || {{ line }}))
{%- endmacro %}
