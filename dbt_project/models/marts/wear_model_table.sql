with fines as (
    select
        tonnage.belt_id,
        if(
            bool_or(tonnage.names_products and tests.cumulative_mt > 0),
            100 * (max(tonnage.fines_grams) - min(tonnage.fines_grams))
            / nullif(max(tonnage.grams) - min(tonnage.grams), 0),
            null
        ) as percent_fines
    from {{ ref('int_test_tonnage') }} as tonnage
    inner join {{ ref('belt_tests') }} as tests using (belt_id, test_date)
    where tests.cumulative_mt is not null
    group by tonnage.belt_id
)

select
    rates.belt_id,
    rates.conveyor_id,
    rates.install_date,
    conveyors.belt_width_mm,
    conveyors.belt_length_m,
    conveyors.belt_speed_m_s,
    conveyors.belt_strength_kn_m,
    conveyors.drop_height_m,
    fines.percent_fines,
    conveyors.load_frequency_hz,
    conveyors.duty_group,
    rates.rate as rate_mm_per_mt,
    rates.std_err
from {{ ref('wear_rates') }} as rates
inner join {{ ref('conveyors') }} as conveyors using (conveyor_id)
inner join fines using (belt_id)
where rates.statistic = 'max' and rates.basis = 'throughput'
order by rates.belt_id
