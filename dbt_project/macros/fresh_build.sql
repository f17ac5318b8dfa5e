{#- Each build starts from an empty file. So there is nothing to back up, rename or drop, which is
    where the stock materializations spend most of their time on a small site. -#}

{% materialization fresh_table, default %}
    {{ return(create_described('table')) }}
{% endmaterialization %}

{% materialization fresh_view, default %}
    {{ return(create_described('view')) }}
{% endmaterialization %}

{% macro create_described(type) %}
    {% call statement('main', auto_begin=false) %}
        create or replace {{ type }} {{ this }} as {{ compiled_code }};
        comment on {{ type }} {{ this }} is {{ quoted(model.description) }};
        {% for name, column in model.columns.items() if column.description %}
            comment on column {{ this }}."{{ name }}" is {{ quoted(column.description) }};
        {% endfor %}
    {% endcall %}
    {{ return({'relations': [this.incorporate(type=type)]}) }}
{% endmacro %}

{% macro quoted(text) %}'{{ text | trim | replace("'", "''") }}'{% endmacro %}

{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or target.schema }}
{%- endmacro %}
