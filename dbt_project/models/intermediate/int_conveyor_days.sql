with products as (
    select
        logged.product,
        regexp_matches(logged.product, settings.fines_pattern, 'i') as is_fines
    from (select distinct product from {{ ref('stg_movements') }}) as logged
    cross join {{ source('raw', 'transform_settings') }} as settings
),

-- Whole grams add up the same in any order. Floats do not, and the order changes from run to run.
kept as (
    select
        movements.equipment_ids as route,
        movements.date,
        movements.is_before_test_hour,
        products.is_fines,
        try_cast(movements.tonnes * 1e6 as bigint) as grams
    from {{ ref('stg_movements') }} as movements
    left join products using (product)
    where movements.excluded_reason is null
)

select
    routes.conveyor_number,
    kept.date,
    count(*)::integer as n_movements,
    sum(kept.grams) as grams,
    sum(if(kept.is_fines, kept.grams, 0)) as fines_grams,
    sum(if(kept.is_before_test_hour, kept.grams, 0)) as morning_grams,
    sum(if(kept.is_before_test_hour and kept.is_fines, kept.grams, 0)) as morning_fines_grams,
    min(kept.is_fines) is not null as has_product
from kept
inner join {{ ref('int_routes') }} as routes using (route)
group by all
order by routes.conveyor_number, kept.date
