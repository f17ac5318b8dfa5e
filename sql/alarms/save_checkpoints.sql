insert into private.alarm_checkpoints by name
select
    memories.*,
    max(actual.recorded_at_utc) over (partition by actual.conveyor_key) as through_utc,
    actual.checksum
from memories
inner join running_checksums as actual on memories.conveyor_key = actual.conveyor_key
qualify actual.recorded_at_utc = through_utc;

-- Keep the last few and one for each recent week, so that a late batch replays little.
delete from private.alarm_checkpoints
where rowid not in (
    select checkpoints.rowid
    from private.alarm_checkpoints as checkpoints
    window by_age as (partition by conveyor_key order by through_utc desc)
    qualify
        row_number() over by_age <= 3
        or (
            date_trunc('week', through_utc) < date_trunc('week', lag(through_utc) over by_age)
            and through_utc > first(through_utc) over by_age - interval 5 week
        )
);
