-- Go back to each conveyor's last checkpoint whose recordings are still exactly those it saw.
delete from private.alarm_checkpoints
where rowid not in (
    select checkpoints.rowid
    from private.alarm_checkpoints as checkpoints
    inner join running_checksums as actual
        on
            checkpoints.conveyor_key = actual.conveyor_key
            and checkpoints.through_utc = actual.recorded_at_utc
            and checkpoints.checksum = actual.checksum
);

delete from private.alarm_states
where not exists (
    select 1
    from (
        select
            conveyor_key,
            max(through_utc) as through_utc
        from private.alarm_checkpoints
        group by conveyor_key
    ) as latest
    where
        latest.conveyor_key = alarm_states.conveyor_key
        and latest.through_utc >= alarm_states.recorded_at_utc
);
