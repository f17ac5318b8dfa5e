-- One row per kind of record and rule that left some out.
with records as (
    select
        'Thickness readings' as records,
        excluded_reason,
        use_in_forecast
    from thickness_readings
    union all by name
    select
        'Movements' as records,
        excluded_reason
    from excluded_movements
    union all by name
    select
        'Belts in the wear study' as records,
        excluded_reason
    from belts
)

select
    records,
    excluded_reason as reason,
    count(*) as n,
    bool_and(use_in_forecast) as in_forecast
from records
where excluded_reason is not null
group by all
order by records desc, n desc, reason asc
