{{ config(materialized='fresh_view') }}

with products as (
    select
        logged.product,
        regexp_matches(logged.product, settings.fines_pattern, 'i') as is_fines
    from (select distinct product from {{ source('raw', 'movements') }}) as logged
    cross join {{ source('raw', 'transform_settings') }} as settings
),

routes as (
    select distinct
        route,
        route_number
    from {{ ref('int_routes') }}
)

-- Whole grams add up the same in any order. Floats do not, and the order changes from run to run.
select
    routes.route_number,
    movements.date,
    movements.is_before_test_hour,
    try_cast(movements.tonnes * 1e6 as bigint) as grams,
    grams * products.is_fines::integer as fines_grams
from {{ ref('stg_movements') }} as movements
inner join routes on movements.equipment_ids = routes.route
left join products using (product)
where movements.excluded_reason is null
