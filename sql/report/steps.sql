-- One row per step: its latest try, and whether its tables lag.
with latest as (
    select * from runs
    qualify row_number() over (partition by step order by sequence_number desc) = 1
),

freshness as (
    select
        step,
        max(as_of) as written_for,
        max(reason) as stale_reason
    from table_freshness
    group by step
)

select
    step,
    latest.status,
    latest.started_at::varchar as started_at,
    latest.summary,
    latest.error,
    freshness.written_for,
    freshness.stale_reason
from freshness
left join latest using (step)
order by latest.sequence_number, step
