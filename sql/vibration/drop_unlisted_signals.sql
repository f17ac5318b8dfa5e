delete from raw.extracted;

delete from raw.signals
where
    not exists (
        select 1 from raw.batch_rows
        where batch_rows.signal_id = signals.signal_id
    )
returning signal_id;
