select
    date_trunc('month', watched.recorded_at)::date as first_day,
    count(*) || ':' || sum(hash(watched)) as checksum
from private.recordings as watched
where watched.recorded_at < (select span.published_from from private.vibration_window as span)
group by first_day
