with tests as (
    select
        belt_id,
        count(*) as n_tests,
        count(mean_thickness_mm) as n_inside_edges,
        count(cumulative_mt) as n_known_tonnage
    from {{ ref('belt_tests') }}
    group by belt_id
)

select
    belts.belt_id,
    belts.conveyor_id,
    belts.install_date,
    belts.in_service,
    coalesce(tests.n_tests, 0)::integer as n_tests,
    case
        when rates.belt_id is not null then null
        when belts.last_test_date is null then 'not_surveyed'
        when coalesce(tests.n_tests, 0) < settings.min_test_dates then 'too_few_tests'
        when tests.n_known_tonnage < settings.min_test_dates then 'too_few_tests_with_tonnage'
        when tests.n_inside_edges = 0 then 'only_edge_readings'
        else 'too_few_tests_at_any_position'
    end as excluded_reason,
    coalesce(belts.listed_cover_mm, conveyors.top_cover_mm) as top_cover_mm,
    belts.removal_date,
    belts.removal_reason
from {{ ref('int_belts') }} as belts
inner join {{ ref('stg_conveyors') }} as conveyors using (conveyor_id)
left join tests using (belt_id)
left join {{ ref('wear_rates') }} as rates
    on belts.belt_id = rates.belt_id and rates.statistic = 'max' and rates.basis = 'throughput'
cross join {{ source('raw', 'transform_settings') }} as settings
order by belts.belt_id
