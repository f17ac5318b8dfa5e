{#- These test the models, never the data: whatever a site sends ends in data_issues instead. -#}

{% test primary_key(model, columns) %}
    select {{ columns | join(', ') }}, count(*) as n_rows
    from {{ model }}
    group by all
    having count(*) > 1 or {{ columns | join(' is null or ') }} is null
{% endtest %}

{% test always(model, condition) %}
    select * from {{ model }}
    where not ({{ condition }})
{% endtest %}
