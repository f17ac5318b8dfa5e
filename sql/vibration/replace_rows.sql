-- A batch saved over another corrects it, unless it is the next in a rolling export: then the
-- rows that it has left behind stay.
create or replace temporary table outgoing as
with old_rows as (
    select
        versions.batch_id as new_id,
        batch_rows.*,
        batch_rows.rowid as row_id
    from raw.batch_rows
    inner join versions on batch_rows.batch_id = versions.previous_id
    where versions.status = 'ingested'
),

new_spans as (
    select
        batch_id,
        min(recorded_at_utc) as first_at,
        max(recorded_at_utc) as last_at
    from resolved
    group by batch_id
),

compared as (
    select
        old_rows.*,
        old_rows.recorded_at_utc < new_spans.first_at
        and new_spans.last_at > max(old_rows.recorded_at_utc) over (partition by old_rows.new_id)
            as is_left_behind,
        exists (
            select 1 from resolved
            where resolved.batch_id = old_rows.new_id and resolved.signal_id = old_rows.signal_id
        ) or exists (
            select 1 from resolved
            where
                resolved.batch_id = old_rows.new_id
                and resolved.recorded_at_utc = old_rows.recorded_at_utc
                and upper(resolved.idler_id) = upper(old_rows.idler_id)
        ) as is_restated
    from old_rows
    left join new_spans on old_rows.new_id = new_spans.batch_id
)

select
    batch_id,
    row_id,
    recorded_at_utc
from compared
qualify
    batch_id = new_id
    or signal_id is null
    or is_restated
    or (bool_or(is_restated) over (partition by new_id) and not is_left_behind);

create or replace temporary table touched as
select recorded_at_utc from outgoing
union
select recorded_at_utc from resolved;

delete from raw.batch_rows
where rowid in (select outgoing.row_id from outgoing);

insert into raw.batch_rows by name
select resolved.* from resolved
inner join raw.batches on resolved.batch_id = batches.batch_id
where batches.is_latest or resolved.signal_id is not null;

delete from raw.batch_rejects
where batch_id in (
    select versions.previous_id from versions
    where versions.status = 'ingested'
);

delete from raw.batches
where
    status != 'forgotten'
    and not is_latest
    and batch_id not in (select batch_rows.batch_id from raw.batch_rows);
