-- Every table and view to publish, with its comments.
with relations as (
    select
        database_name,
        schema_name,
        table_name,
        comment
    from duckdb_tables()
    union all
    select
        database_name,
        schema_name,
        view_name,
        comment
    from duckdb_views()
    where not internal
)

select
    relations.database_name,
    relations.table_name,
    relations.comment,
    list(fields.column_name order by fields.column_index) as column_names,
    list(fields.comment order by fields.column_index) as column_comments
from relations
inner join duckdb_columns() as fields
    on
        relations.database_name = fields.database_name
        and relations.schema_name = fields.schema_name
        and relations.table_name = fields.table_name
where relations.schema_name = 'main' and relations.database_name in ('store', 'marts')
group by all
order by relations.table_name
