-- $1 is the as-of date, $2 the days always published, $3 the most recordings beyond those.
update private.vibration_window
set
    as_of = $1,
    published_from = (
        with months as (
            select
                date_trunc('month', recorded_at) + interval 1 month as next_month,
                sum(count(*)) over (order by next_month desc) as n_from_here,
                max(max(recorded_at)) over ()::date as newest
            from raw.recordings
            where recorded_at < $1 + 1
            group by next_month
        )

        select coalesce(max(next_month)::date, date '0001-01-01') from months
        where n_from_here > $3 and next_month <= newest - $2::integer
    )
