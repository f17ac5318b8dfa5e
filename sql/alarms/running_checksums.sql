-- The checksum of each conveyor's recordings up to each checkpoint, and up to its newest.
create or replace temporary table running_checksums as
with marks as (
    select
        conveyor_key,
        through_utc,
        lag(through_utc, 1, '-infinity') over (partition by conveyor_key order by through_utc)
            as after_utc
    from private.alarm_checkpoints
),

stretches as (
    select
        inputs.conveyor_key,
        max(inputs.recorded_at_utc) as recorded_at_utc,
        sum(inputs.checksum) as checksum
    from private.alarm_inputs as inputs
    left join marks
        on
            inputs.conveyor_key = marks.conveyor_key
            and inputs.recorded_at_utc > marks.after_utc
            and inputs.recorded_at_utc <= marks.through_utc
    group by inputs.conveyor_key, marks.through_utc
)

select
    conveyor_key,
    recorded_at_utc,
    sum(checksum) over (partition by conveyor_key order by recorded_at_utc) as checksum
from stretches
