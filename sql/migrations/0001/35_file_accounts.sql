create view raw.table_file_accounts as
with counted as (
    select
        files.*,
        -- Until transform next runs, its count may include rows that have since been superseded.
        least(
            files.rows_superseded + coalesce(excluded.rows_excluded, 0),
            files.rows_read - files.rows_rejected
        ) as rows_excluded,
        files.kind || files.content_hash in (
            select inbox.kind || inbox.content_hash from raw.inbox
        ) as in_inbox,
        files.file_id in (select overwrites.old_file_id from raw.overwrites) as is_overwritten
    from raw.files
    left join private.excluded_rows as excluded on files.file_id = excluded.file_id
)

select
    file_id,
    path as file,
    kind,
    case
        when status = 'refused' and not in_inbox and not was_ever_loaded then 'withdrawn'
        when
            status = 'loaded' and rows_read = rows_superseded + rows_rejected
            and (rows_superseded > 0 or is_overwritten)
            then 'superseded'
        else status
    end as status,
    reason,
    in_inbox,
    rows_read,
    rows_read - rows_rejected - rows_excluded as rows_kept,
    rows_excluded,
    rows_rejected,
    rows_superseded,
    notes,
    content_hash,
    size_bytes,
    arrived_at as ingested_at
from counted;

create view ingested_files as
select * exclude (file_id) from raw.table_file_accounts
union all by name
select
    path as file,
    kind,
    status,
    reason,
    true as in_inbox,
    0 as rows_read,
    0 as rows_kept,
    0 as rows_excluded,
    0 as rows_rejected,
    0 as rows_superseded
from raw.unopened_files
union all by name
select
    file,
    'vibration' as kind,
    case
        when status = 'ingested' then 'loaded'
        when status = 'refused' and not in_inbox then 'withdrawn'
        else status
    end as status,
    message as reason,
    in_inbox,
    rows_read,
    rows_read - rows_rejected as rows_kept,
    0 as rows_excluded,
    rows_rejected,
    0 as rows_superseded,
    sha256 as content_hash,
    size_bytes,
    ingested_at
from raw.vibration_files;
comment on view ingested_files is 'One row per version of a file. A copy or a rename adds none.';
comment on column ingested_files.file is 'Its path, from the inbox down.';
comment on column ingested_files.kind is 'The kind of input: the inbox folder that it lay in.';
comment on column ingested_files.status is
'loaded, superseded, refused, withdrawn (refused, then removed), waiting, ignored or forgotten.';
comment on column ingested_files.reason is 'Why it was not loaded.';
comment on column ingested_files.in_inbox is 'Whether this version still lies in the inbox.';
comment on column ingested_files.rows_read is 'Rows or matrix cells: kept + excluded + rejected.';
comment on column ingested_files.rows_kept is 'Rows that count.';
comment on column ingested_files.rows_excluded is
'Rows left out by rule, superseded, or dated after the as-of date.';
comment on column ingested_files.rows_rejected is 'Rows that could not be read: see rejected_rows.';
comment on column ingested_files.rows_superseded is
'Those of the excluded rows that a newer row repeats or replaces.';
comment on column ingested_files.notes is 'How it was read.';
comment on column ingested_files.content_hash is 'SHA-256 of its bytes.';
comment on column ingested_files.size_bytes is 'Its size.';
comment on column ingested_files.ingested_at is 'When it was first seen, in site time.';

create view rejected_rows as
select
    files.file,
    files.kind,
    rejected.source_sheet as sheet,
    rejected.source_line as line,
    rejected.source_cell as cell,
    rejected.column_name,
    rejected.value,
    rejected.reason
from raw.rejected_rows as rejected
inner join raw.table_file_accounts as files on rejected.file_id = files.file_id
where files.status = 'loaded' or files.in_inbox
union all by name
select
    file,
    'vibration' as kind,
    source_line as line,
    column_name,
    value,
    reason
from raw.vibration_rejected;
comment on view rejected_rows is 'One row per row or cell of a loaded file that could not be read.';
comment on column rejected_rows.file is 'Its path, from the inbox down.';
comment on column rejected_rows.kind is 'The kind of input.';
comment on column rejected_rows.sheet is 'The sheet, in a workbook.';
comment on column rejected_rows.line is 'The line or row, counted from 1.';
comment on column rejected_rows.cell is 'The cell, such as C14.';
comment on column rejected_rows.column_name is 'The column at fault, by its Beltwise name.';
comment on column rejected_rows.value is 'What was written there.';
comment on column rejected_rows.reason is 'Why it could not be read.';
