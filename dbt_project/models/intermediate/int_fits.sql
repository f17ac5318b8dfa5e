with points as (
    select
        readings.belt_id,
        readings.position_mm,
        readings.test_date,
        tests.cumulative_mt,
        readings.thickness_mm
    from {{ ref('int_readings') }} as readings
    inner join {{ ref('belt_tests') }} as tests using (belt_id, test_date)
    where readings.excluded_reason is null
    -- The fit of each date's mean thickness has no position.
    union all
    select
        belt_id,
        null as position_mm,
        test_date,
        cumulative_mt,
        mean_thickness_mm as thickness_mm
    from {{ ref('belt_tests') }}
    where mean_thickness_mm is not null
),

-- Sums over a sorted list come out the same every night; those of regr_slope depend on threads.
series as (
    select
        belt_id,
        position_mm,
        list_sort(list({ 'date': test_date, 'mt': cumulative_mt, 'mm': thickness_mm })) as points
    from points
    group by all
),

on_each_basis as (
    select
        series.belt_id,
        series.position_mm,
        bases.basis,
        list_filter(series.points, lambda p: bases.basis = 'time' or p.mt is not null) as used,
        list_unique(list_transform(used, lambda p: p.date)) as n_tests,
        list_transform(
            used, lambda p: if(bases.basis = 'time', (p.date - date '2000-01-01') / 7, p.mt)
        ) as xs,
        list_transform(used, lambda p: p.mm) as ys
    from series
    cross join (values ('throughput'), ('time')) as bases (basis)
),

fittable as materialized (
    select
        on_each_basis.* exclude (used),
        list_avg(on_each_basis.xs) as mean_x,
        -- The mean of equal floats can differ from them, and would give an unworn belt a slope.
        if(list_unique(on_each_basis.ys) = 1, on_each_basis.ys[1], list_avg(on_each_basis.ys))
            as mean_y
    from on_each_basis
    cross join {{ source('raw', 'transform_settings') }} as settings
    where on_each_basis.n_tests >= settings.min_test_dates and list_unique(on_each_basis.xs) > 1
),

centred as (
    select
        *,
        list_transform(xs, lambda x: x - mean_x) as dx,
        list_transform(ys, lambda y: y - mean_y) as dy,
        list_dot_product(dx, dx) as sxx,
        list_dot_product(dy, dy) as syy,
        list_dot_product(dx, dy) / sxx as slope
    from fittable
),

fitted as (
    select
        *,
        pow(list_distance(dy, list_transform(dx, lambda x: slope * x)), 2) as sse
    from centred
)

select
    belt_id,
    position_mm,
    basis,
    0 - slope as rate,
    if(basis = 'time', 'mm/week', 'mm/Mt') as unit,
    if(syy > 0, greatest(1 - sse / syy, 0), null) as r2,
    sqrt(sse / (len(xs) - 2) / sxx) as std_err,
    n_tests::integer as n_tests
from fitted
